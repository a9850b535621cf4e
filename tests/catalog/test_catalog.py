import pytest

from comparand import Catalog, InputError
from comparand.catalog.names import NameFinder
from comparand.catalog.spellings import same_product

CATALOG = Catalog(
    {"Tunely": [], "Tunely Live": ["TL"], "BopBox": [], "Škoda": [], "星河": ["Nova15"], "Deeper": [], "Zenta": []},
    {"Tunely": ["Tunely", "Tunely Live"]},
    {"ads": ["ads", "广告"]},
)


def found(text, words=frozenset({"keeper", "deeply", "deepen"})):
    return [(text[each.start : each.end], each.product) for each in NameFinder(CATALOG, words).find(text)]


def test_a_saved_catalog_loads_unchanged(tmp_path):
    CATALOG.save(tmp_path / "catalog.toml")
    assert Catalog.load(tmp_path / "catalog.toml") == CATALOG


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[products]\nBop Box = []", "not valid TOML"),
        (b'[products]\nA1 = "x"', "must be a list of strings"),
        (b'[products]\nA1 = ["b-1"]\nB1 = []', "names both A1 and B1"),
        (b'[families]\nF = ["A1"]', "not under"),
        (b"[product]\nA1 = []", "'product' outside"),
        (b"format_version = 2", "format version 2"),
        (b'[products]\n"!" = []', "no letter or digit"),
        (b'[products]\n"\xe9" = []', "not UTF-8"),
        (b"a = " + b"[" * 100_000, "not valid TOML"),
    ],
    ids=range(9),
)
def test_a_bad_catalog_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.toml.*{cause}"):
        Catalog.load(tmp_path / "bad.toml")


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


@pytest.mark.parametrize(
    ("name", "other", "rare", "same"),
    [
        ("BopBox Music", "Bopbox", False, True),
        ("BopBox", "BB Music", False, True),
        ("Tunely", "tunelly", True, True),
        ("Tunely", "Tunedy", False, False),
        ("Zenta Maps", "Zenta Earth", True, False),
        ("Zen", "Zenta", True, False),
        ("Tunely", "Tuner", True, False),
        ("Air Music", "am playing", True, False),
    ],
)
def test_same_product(name, other, rare, same):
    assert same_product(name, other, rare) is same


def test_initials_are_found_only_with_the_rest_of_the_name():
    finder = NameFinder(Catalog({"BopBox Music": [], "WavoTV": []}))
    assert [(each.start, each.end) for each in finder.find("bb music, bb, wt")] == [(0, 8)]


def test_a_compound_of_ordinary_words_is_no_typo():
    finder = NameFinder(Catalog({"Earpods": []}), {"ear", "pads"})
    assert [each.start for each in finder.find("earpads, earpodz")] == [9]
