import pytest

from comparand import Catalog
from comparand.catalog import names
from comparand.catalog.names import NameFinder

CATALOG = Catalog(
    {"Tunely": [], "Tunely Live": ["TL"], "BopBox": [], "Škoda": [], "星河": ["Nova15"], "Deeper": [], "Zenta": []},
    {"Tunely": ["Tunely", "Tunely Live"]},
    {"ads": ["ads", "广告"]},
)


def found(text, words=frozenset({"keeper", "deeply", "deepen"})):
    return [(text[each.start : each.end], each.product) for each in NameFinder(CATALOG, words).find(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("İİ tunely live beats TUNELY's", [("tunely live", "Tunely Live"), ("TUNELY", "Tunely")]),
        ("bop box, bop-box, Bopboxs", [("bop box", "BopBox"), ("bop-box", "BopBox"), ("Bopboxs", "BopBox")]),
        ("skoda or ŠKODA or S\u030ckoda", [("skoda", "Škoda"), ("ŠKODA", "Škoda"), ("S\u030ckoda", "Škoda")]),
        ("比星河和ｎｏｖａ 15好", [("星河", "星河"), ("ｎｏｖａ 15", "星河")]),
        ("untunely, subtle, Nova150", []),
        ("Zenta7 \ud83d", [("Zenta", "Zenta")]),
        ("tunley wins", [("tunley", "Tunely")]),
        ("deepen the zenda", []),
    ],
    ids=range(8),
)
def test_finds_names(text, expected):
    assert found(text) == expected


def test_a_product_title_gives_its_brand():
    finder = NameFinder(CATALOG)
    assert [finder.canonical(title) for title in ("Zenta Z4 case for BopBox", " Other ", " ")] == [
        "Zenta",
        "Other",
        None,
    ]


def test_initials_are_found_only_with_the_rest_of_the_name():
    finder = NameFinder(Catalog({"BopBox Music": [], "WavoTV": []}))
    assert [(each.start, each.end) for each in finder.find("bb music, bb, wt")] == [(0, 8)]


def test_a_compound_of_ordinary_words_is_no_typo():
    finder = NameFinder(Catalog({"Earpods": []}), {"ear", "pads"})
    assert [each.start for each in finder.find("earpads, earpodz")] == [9]


def written(name, text):
    return [text[each.start : each.end] for each in NameFinder(Catalog({name: []}), set()).find(text)]


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("B&Z", ["B & Z", "b and z", "B&amp;Z", "B+Z"]),
        ("Marsh and Spindle", ["Marsh & Spindle", "marsh&spindle", "Marsh 'n' Spindle"]),
        ("Dr. Fizzo", ["Dr Fizzo", "dr.fizzo", "DrFizzo"]),
        ("Mr Fizzo", ["Mr. Fizzo"]),
        ("Zarqs", ["Zarq's", "Zarq’s"]),
        ("Zarq’s", ["Zarqs", "zarq's"]),
        ("Lorena", ["L'Orena"]),
        ("Rift: Endless War Zero", ["Rift Endless War Zero", "rift: endless war zero"]),
        ("Rift Endless", ["Rift: Endless"]),
        ("Wavora+", ["Wavora Plus", "wavora +"]),
        ("Wavora Plus", ["Wavora+"]),
        ("Zap! Mail", ["Zap Mail"]),
        ("Zappo!", ["Zappo"]),
        ("Bopbox.fm", ["bopbox fm", "BopboxFM"]),
    ],
)
def test_punctuation_and_signs_may_be_spelt_otherwise(name, spellings):
    assert [written(name, f"Better than {spelling}, really") for spelling in spellings] == [[s] for s in spellings]


def test_a_name_does_not_run_over_the_end_of_a_sentence():
    assert written("Zenta Music", "I left Zenta. Music matters.") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@NorthwindAir is late", ["NorthwindAir"]),
        ("@northwindair #FlyNorthwind @northwind_help", ["northwindair", "FlyNorthwind", "northwind"]),
        ("#northwindows NorthwindAir", []),
        ("see https://example.com/northwind-is-best or help@northwind.com", []),
        ("[Northwind](https://example.com/northwind) or www.northwind.com", ["Northwind", "northwind"]),
    ],
)
def test_handles_name_a_product_and_addresses_do_not(text, expected):
    assert written("Northwind", text) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Target", "Delivery was faster than the target time."),
        ("Target", "They target children."),
        ("Max", "Better at max volume."),
        ("Max", "Worse, even when set to max."),
        ("Max", "Smoother than on my Nova 15 Pro Max."),
        ("Signal", "The signal is worse than before, and I get no signal indoors."),
        ("Match", "Never a match, and the prices do not match."),
        ("Hinge", "It broke at the hinge pin."),
        ("X", "It is 10x better, x2 faster, 3 x cheaper, like an x-ray on my iPhone X."),
    ],
)
def test_an_ordinary_word_is_no_mention(name, text):
    assert written(name, text) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Target", "cheaper than target"),
        ("Target", "target wins"),
        ("Target", "it costs less at target"),
        ("Signal", "i think signal is safer"),
        ("Signal", "switching to signal today"),
        ("Signal", "the signal app is safer"),
        ("Beats", "louder than my beats headphones"),
        ("Max", "Max is better, and so is HBO"),
        ("Focus", "My 2012 Focus was better"),
        ("Hinge", "met more people on hinge last year"),
        ("Orange", "moins cher que orange"),
        ("Apple", "比apple好"),
        ("X", "X is faster"),
        ("X", "friendlier than x."),
    ],
)
def test_a_name_that_is_also_a_word_is_found_where_it_is_a_name(name, text):
    assert len(written(name, text)) == 1


@pytest.mark.parametrize(
    ("value", "product"),
    [
        ("2019 Zenta Z4", "Zenta"),
        ("Wireless earbuds with case by Zenta", "Zenta"),
        ("Case for Zenta", "Case for Zenta"),
        ("Ankora Q30, compatible with BopBox", "Ankora Q30, compatible with BopBox"),
        ("Tunelx", "Tunelx"),
    ],
)
def test_a_product_goes_by_its_own_brand_alone(value, product):
    assert NameFinder(CATALOG, set()).canonical(value) == product


def test_an_unlisted_product_is_found_in_its_own_reviews_and_is_no_typo():
    mentions = NameFinder(CATALOG, set()).find("Tunelx or Tunely", "Tunelx")
    assert [each.product for each in mentions] == ["Tunelx", "Tunely"]


def test_the_catalog_is_indexed_once_however_many_products_it_lacks(monkeypatch):
    finder, indexed, variants = NameFinder(CATALOG), [], names._variants
    monkeypatch.setattr(names, "_variants", lambda spelling: indexed.append(spelling) or variants(spelling))
    for product in ("Aqua One", "Aqua Two", "Aqua One", "Zenta"):
        assert [each.product for each in finder.find(product, product)] == [product]
    assert indexed == ["Aqua One", "Aqua Two"]
