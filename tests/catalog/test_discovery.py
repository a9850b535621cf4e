import random
import tomllib

import pytest
from catalog.advisor import Advisor, reviews
from typer.testing import CliRunner

from comparand.catalog.discovery import discover
from comparand.catalog.spellings import abbreviates, starts_with
from comparand.cli.main import app
from comparand.judging import discovering


def run(some, product="Tunely", **options):
    advisor = Advisor(**options)
    return discover(advisor, advisor, some, product)


def rivals(found):
    return {each.name: set(each.aliases) for each in found.rivals}


def test_rivals_are_ranked_by_comparisons_and_come_with_evidence():
    found = run(
        reviews(
            (30, "Much better than Bopbox."),
            (12, "I prefer Wavora."),
            (90, "It crashes on my Zentaphone."),
            (2, "It is better on this tablet than on my Zentaphone."),
            source="a.csv",
        ),
    )
    assert [(each.name, each.reviews, each.comparing, each.share) for each in found.rivals] == [
        ("Bopbox", 30, 30, 1),
        ("Wavora", 12, 12, 1),
    ]
    assert [(quote.text, quote.source) for quote in found.rivals[1].quotes] == [("I prefer Wavora.", "a.csv")]
    assert list(found.catalog.products)[:3] == ["Bopbox", "Wavora", "Tunely"]
    assert found.rivals[0].judged < 30


def test_a_name_that_is_seldom_compared_is_rejected():
    some = reviews((60, "It crashes on my Zentaphone."), (2, "Worse than on my Zentaphone."), product="Tunely")
    found = run(some + reviews((9, "Better than Bopbox."), (80, "Fine."), product="Wavora"), product=None)
    assert list(rivals(found)) == ["Bopbox"]
    found = run(some, merely_mentioned=["Zentaphone"])
    assert not found.rivals


def test_a_judged_name_that_fails_is_shown_with_quotes():
    advisor = Advisor()
    advisor.counterparts = lambda questions: [()] * len(questions)
    found = discover(advisor, advisor, reviews((40, "The lounge is better than in Zurbach.")), "Tunely")
    assert [(each.name, each.reviews, each.compared, len(each.quotes)) for each in found.rejected] == [
        ("Zurbach", 40, 0, 1)
    ]
    assert found.rejected[0].judged <= 24
    assert list(found.catalog.products) == ["Tunely"]


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_tiny_input(count):
    assert list(rivals(run(reviews((count, "Better than Bopbox."))))) == ["Bopbox"][:count]


def test_short_forms_initials_and_typos_are_one_rival():
    found = run(
        reviews(
            (20, "Better than Bopbox Music."),
            (6, "Better than Bopbox."),
            (9, "I prefer SOS."),
            (4, "I prefer Sea of Sound."),
            (20, "Worse than Wavoragram."),
            (3, "Worse than Wavo."),
            (2, "Worse than Wavorgram."),
        ),
        names=["Bopbox Music", "Sea of Sound"],
    )
    assert rivals(found) == {"Bopbox Music": {"Bopbox"}, "Wavoragram": {"Wavo", "wavorgram"}, "Sea of Sound": {"SOS"}}


def test_a_name_that_the_model_splits_is_put_together():
    assert list(rivals(run(reviews((20, "Creamier than Zalo Trop."))))) == ["Zalo Trop"]


def test_a_makers_model_names_are_its_own():
    own = reviews((10, "The Zenta QX is better than Bopbox."), (10, "I prefer the QX."), product="Zenta")
    other = reviews((9, "Worse than Wavora."), (4, "Worse than Wavora Zip7."), (3, "I prefer Zip7."), product="Bopbox")
    found = run(own + other, product=None)
    assert rivals(found) == {"Wavora": {"Zip7"}, "Bopbox": set()}
    assert found.catalog.products["Zenta"] == ("QX",)


def test_a_products_initials_are_not_its_rival():
    found = run(reviews((20, "OKT is worse than Bopbox."), product="OkTunely"), product=None)
    assert found.catalog.products == {"Bopbox": (), "OkTunely": ("OKT",)}


def test_titles_go_by_their_brand_and_ids_are_no_names():
    some = reviews((9, "Better than Wavora."), product="Zenta Z4 wireless earbuds with a case, compatible with Wavora")
    some += reviews((9, "Worse than Zenta."), product="B00X4WHP5E")
    assert set(run(some, product=None).catalog.products) == {"Wavora", "Zenta"}


def test_two_products_one_letter_apart_stay_two():
    some = reviews((30, "Better than Logitec."), product="Logitech") + reviews((30, "I prefer Logitech."), product="X9")
    some += reviews((3, "Fine."), product="Logitec")
    assert {"Logitec", "Logitech"} <= set(run(some, product=None).catalog.products)


@pytest.mark.parametrize("private", ["Zorbek@example.com", "Zorbek@gmail .com", "QQ13800138000", "+1 415 555 0199"])
def test_no_address_or_number_is_a_rival_or_is_quoted(private):
    found = run(reviews((20, f"Better than Bopbox, says {private} too.")), names=[private])
    assert list(found.catalog.products) == ["Bopbox", "Tunely"]
    assert "•" in found.rivals[0].quotes[0].text


def test_reviews_in_an_untaught_language_propose_nothing():
    assert not run(reviews((20, "Aplikasi ini lebih bagus than Bopbox dan sangat mudah digunakan"))).rivals


def test_the_model_reads_a_bounded_number_of_tokens_and_the_order_does_not_matter():
    rng = random.Random(0)
    names = ["".join(rng.choices("bcdfgklmnprstvz", k=7)).title() for _ in range(150)]
    some = reviews(*((1, f"I find it better than {rng.choice(names)} for my {day} long walks.") for day in range(4000)))
    advisor = Advisor()
    found = discover(advisor, advisor, some, "Tunely")
    assert len(found.rivals) == 25
    assert advisor.tokens < 50_000
    assert run(some[::-1]) == found


@pytest.mark.parametrize(
    ("short", "name", "expected"),
    [
        ("BB", "BopBox", True),
        ("BB Music", "BopBox Music", True),
        ("B&Z", "Ben & Zoe's", True),
        ("SB", "Songbook", True),
        ("Tune", "Tunely", False),
        ("Zen", "Zenta", False),
        ("AM", "Air Music", False),
        ("Zenta", "Zenta Maps", False),
    ],
)
def test_abbreviations(short, name, expected):
    assert abbreviates(short, name) is expected


def test_first_words():
    assert [starts_with(name, "Zenta") for name in ("Zenta Maps", "ZentaMaps", "Zenta4", "Zentaur", "Zenta")] == [
        *[True] * 3,
        *[False] * 2,
    ]


def test_the_command_prints_a_catalog_and_its_evidence(tmp_path, monkeypatch):
    monkeypatch.setattr(discovering, "ModelAdvisor", lambda models: Advisor())
    path = tmp_path / "tunely.csv"
    path.write_text("text\nI love Tunely.\nBetter than Bopbox [bold]\x1b[2J.\nI prefer Bopbox.\n", encoding="utf-8")
    result = CliRunner().invoke(app, ["rivals", str(path)])
    assert tomllib.loads(result.stdout)["products"] == {"Bopbox": [], "Tunely": []}
    assert "tunely.csv is taken to be Tunely, from the file name" in result.stderr
    assert "Bopbox: named in 2, compared in 2 (100%)" in result.stderr
    assert "[bold]" in result.stderr
    assert "\x1b[2J" not in result.stderr


@pytest.mark.parametrize(
    "pasted",
    [
        "Shop {0}. " + "Win money at home. " * 7 + "It is better than Wavora, says friend {0}.",
        "Shop {0} is better than Wavora. " + "Win money at home. " * 7,
        "第{0}家。" + "在家就能赢大奖。" * 4 + "比星河，好{0}倍",
    ],
)
def test_a_passage_that_is_pasted_into_many_reviews_counts_once(pasted):
    spam = [(1, pasted.format(number)) for number in range(150)]
    found = run(reviews(*spam, (12, "Much better than Bopbox.")), names=["星河"])
    assert [(each.name, each.comparing) for each in found.rivals] == [("Bopbox", 12)]
