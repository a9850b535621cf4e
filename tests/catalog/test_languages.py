"""Names and discovery where the English dictionary says nothing."""

import pytest
from catalog.advisor import Advisor, reviews

from comparand.catalog.catalog import Catalog
from comparand.catalog.discovery import discover
from comparand.catalog.names import NameFinder
from comparand.catalog.spellings import is_initials


class Multilingual(Advisor):
    """It tags only the given names."""

    languages = ("de", "en", "es", "fr", "pt", "zh")

    def _names(self, sentence):
        return (each for each in super()._names(sentence) if each.text in self.known)


def run(some, names, product="Tunely"):
    advisor = Multilingual(names)
    return discover(advisor, advisor, some, product)


@pytest.mark.parametrize(
    ("text", "tagged", "rival"),
    [
        ("La aplicación funciona mucho mejor que Bopbox en mi teléfono.", "Bopbox", "Bopbox"),
        ("O aplicativo é muito melhor do que o Banco do Zalô, com certeza.", "Banco do Zalô", "Banco do Zalô"),
        ("Le service est bien plus rapide qu'Électrova pour les remboursements.", "qu'Électrova", "Électrova"),
        ("Der Wechsel ging viel schneller als bei Wavora und der Preis stimmt.", "Wavora", "Wavora"),
    ],
)
def test_a_rival_is_found(text, tagged, rival):
    assert [(each.name, each.comparing) for each in run(reviews((20, text)), [tagged]).rivals] == [(rival, 20)]


def test_a_chinese_name_that_the_model_cuts_short_is_completed():
    some = reviews((9, "这个比星河战记好玩"), (9, "画面比星河战记差多了"))
    assert [each.name for each in run(some, ["星河"]).rivals] == ["星河战记"]


def test_each_review_is_read_in_its_own_language():
    english, spanish = "It is much better than Bopbox.", "La aplicación funciona mucho mejor que Wavora."
    advisor = Multilingual(["Bopbox", "Wavora"])
    discover(advisor, advisor, reviews((20, english), (5, spanish)), "Tunely")
    assert advisor.read == {english: "en", spanish: "es"}


def test_an_ordinary_word_is_no_short_form_of_a_rival():
    some = reviews((30, "Es mucho mejor que Bancozal para pagar."), (9, "Es peor que otro banco de mi ciudad."))
    assert run(some, ["Bancozal", "banco"]).catalog.products["Bancozal"] == ()


def test_a_title_that_opens_with_the_kind_of_product_goes_by_its_brand():
    some = reviews((20, "A cafeteira da Zenta é muito boa, gostei bastante."), product="Cafeteira Zenta Z4 preta 220V")
    assert list(run(some, ["Zenta"], product=None).catalog.products) == ["Zenta"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Correos", "el paquete llegó por correo muy tarde", []),
        ("Correos", "el paquete llegó por Corrreos muy tarde", ["Corrreos"]),
        ("Preisa", "leider stimmt der Preis nicht mehr", []),
        ("Wavora", "leider schlechter als Wavorra geworden", ["Wavorra"]),
        ("Orvane", "je viens d'Orvane, plus cher qu’orvane", ["Orvane", "orvane"]),
        ("Grünzal", "bei Gruenzal oder grunzal", ["Gruenzal", "grunzal"]),
        ("Zalo & Trop", "mejor que Zalo y Trop", ["Zalo y Trop"]),
    ],
)
def test_mentions(name, text, expected):
    assert [text[each.start : each.end] for each in NameFinder(Catalog({name: []}), set()).find(text)] == expected


def test_initials_skip_small_words_and_accents():
    assert is_initials("BZ", "Banco do Zalô")
    assert is_initials("SE", "Société Électrova")


def test_a_brand_in_latin_letters_is_joined_to_the_chinese_name_that_its_own_reviewers_use():
    own = reviews((12, "星河的屏幕很亮"), (18, "星河比以前的手机快"), product="Zenta")
    rivals = reviews((10, "续航比星河好多了"), product="Wavora")
    found = run([*own, *rivals], ["星河"], product=None)
    assert found.catalog.products["Zenta"] == ("星河",)
    assert [(each.name, each.comparing) for each in found.rivals] == [("Zenta", 10)]


def test_a_veiled_chinese_name_joins_the_one_rival_that_it_can_stand_for():
    counts = {"星河": 20, "蓝莓": 12, "红莓": 12, "某星": 6, "某莓": 6}
    found = run(reviews(*((count, f"这个比{name}，好用多了") for name, count in counts.items())), counts)
    assert {each.name: each.aliases for each in found.rivals} == {"星河": ("某星",), "蓝莓": (), "红莓": (), "某莓": ()}


def test_a_name_that_is_written_as_a_common_noun_needs_more_comparisons():
    class NeverOwn(Multilingual):
        def _names(self, sentence):
            return (each._replace(own=False) for each in super()._names(sentence))

    texts = ["Este juego es mucho mejor que {} en todo, día {}."] * 16
    texts += ["Ayer jugué con mi hermano a {}, día {}."] * 24
    names = ["zalolike", "Bopbox"]
    some = reviews(*((1, text.format(name, day)) for name in names for day, text in enumerate(texts)))
    assert [each.name for each in discover(NeverOwn(names), NeverOwn(names), some, "Tunely").rivals] == ["Bopbox"]
