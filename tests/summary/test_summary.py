import datetime
import json
from collections import Counter

import pytest
from summary.invented import (
    CATALOG,
    NEITHER,
    THEM,
    US,
    finding,
    line,
    market,
    plain,
    review,
    said,
    store_of,
    summary_of,
)

from comparand.catalog.products import Products
from comparand.judging.results import JudgedReview
from comparand.records import Switch
from comparand.store.filters import Filter
from comparand.store.selection import select
from comparand.store.store import Store
from comparand.store.view import View
from comparand.summary.scores import lean, share
from comparand.summary.summary import standings, suggestions, summarize


def score(row):
    return row["wins"], row["losses"], row["neither"]


def only_view(findings):
    (view,) = summary_of(findings)["views"]
    return view


def test_standings_equal_the_votes():
    findings = market(600, CATALOG, reviewed=3)
    votes = Counter((v.product, v.rival, v.preferred) for each in findings for v in each.verdicts if v.rival)
    summary = summary_of(findings)
    expected = {(*pair[:2], *(votes[*pair[:2], side] for side in (US, THEM, NEITHER))) for pair in votes}
    assert sorted(standings(summary)) == sorted(expected)
    assert sum(summary["votes"].values()) == sum(len(each.verdicts) for each in findings)
    assert summary["reviews"] == {"read": 603, "analyzed": 600, "skipped": {"duplicate": 3}}
    assert json.loads(json.dumps(summary)) == summary


def test_a_review_votes_once_but_can_win_and_lose_on_topics():
    written = review("Bopbox has fewer ads. Bopbox is cheaper. Bopbox has worse bass. Tea beats coffee.")
    view = only_view(
        [
            finding(
                written,
                line(written, "Bopbox", THEM, sentence="Bopbox has fewer ads.", aspect="ads"),
                line(written, "Bopbox", THEM, sentence="Bopbox is cheaper.", opinion="cheaper"),
                line(written, "Bopbox", US, sentence="Bopbox has worse bass.", aspect="bass"),
                line(written, None, None, sentence="Tea beats coffee.", aspect="coffee"),
            )
        ]
    )
    assert score(view["rivals"][0]) == (0, 1, 0)
    assert [(row["topic"], score(row), row["words"]) for row in view["topics"]] == [
        ("ads", (0, 1, 0), ["ads"]),
        ("price", (0, 1, 0), ["cheaper"]),
        ("sound", (1, 0, 0), ["bass"]),
    ]


def test_a_comparison_of_other_things_never_counts():
    written = review("Tea beats coffee.")
    summary = summary_of([finding(written, line(written, None, None))])
    assert (summary["comparing"], summary["quotes"], standings(summary)) == (0, [], [])


def test_votes_with_no_reason_are_counted_apart_by_what_else_they_mention():
    view = only_view(
        [
            said("Endless commercials. Bopbox better.", "Bopbox", THEM, opinion="better"),
            said("Bopbox has better lyrics, never mind the ads.", "Bopbox", THEM, aspect="lyrics"),
        ]
    )
    assert score(view["unexplained"]) == (0, 1, 0)
    assert [(row["topic"], score(row)) for row in view["unexplained"]["topics"]] == [("ads", (0, 1, 0))]
    assert view["unexplained"]["topics"][0]["words"] == ["commercials"]
    assert [row["topic"] for row in view["topics"]] == ["other aspects"]
    assert view["rivals"][0]["reason"] is None


def test_the_top_reason_is_the_leading_sides():
    votes = [("ads", THEM)] * 3 + [("bass", US)] * 2 + [("bass", THEM)] * 2
    view = only_view([said(f"Bopbox: {aspect}", "Bopbox", side, aspect=aspect) for aspect, side in votes])
    assert view["rivals"][0]["reason"] == {"topic": "ads", "wins": 0, "losses": 3, "neither": 0}


def test_a_share_needs_twenty_decided_votes():
    few = [said("Bopbox", "Bopbox", US)] * 15 + [said("Bopbox", "Bopbox", side) for side in [THEM] * 4 + [NEITHER] * 9]
    assert only_view(few)["rivals"][0]["share"] is None
    enough = only_view([*few, said("Bopbox", "Bopbox", THEM)])["rivals"][0]
    assert enough["share"] == {"value": 0.75, "low": 0.5313, "high": 0.8881}
    assert share(0, 20) == {"value": 0, "low": 0, "high": 0.1611}


@pytest.mark.parametrize(("wins", "losses", "expected"), [(0, 0, 0), (5, 0, 0), (6, 0, 1), (14, 6, 0), (5, 15, -1)])
def test_a_lead_is_clear_where_a_sign_test_says_so(wins, losses, expected):
    assert lean({"wins": wins, "losses": losses, "neither": 0}) == expected


def test_switches_stars_and_versions():
    view = only_view(
        [
            said("Off to Bopbox", "Bopbox", THEM, switch=Switch.FROM, rating=1),
            said("I miss Bopbox", "Bopbox", THEM, switch=Switch.TO, rating=2),
            said("Off to another", "others", THEM, switch=Switch.FROM),
            said("It was better", "earlier", THEM, version="2.10", rating=3),
            *plain(7, rating=5, version="2.9"),
        ]
    )
    assert (view["rivals"][0]["left"], view["rivals"][0]["arrived"], view["unnamed"]["left"]) == (1, 1, 1)
    assert (view["stars"]["rated"], view["stars"]["mean"], view["stars"]["mean_comparing"]) == (10, 4.1, 2)
    versions = [(row["version"], row["reviews"], row["losses"]) for row in view["releases"]["versions"]]
    assert versions == [("2.9", 7, 0), ("2.10", 1, 1)]


def test_products_and_files_are_kept_apart_and_meet_head_to_head():
    views = summary_of(
        [
            *plain(5, source="ios.csv"),
            said("Bopbox wins", "Bopbox", THEM, source="ios.csv"),
            said("Beats Bopbox", "Bopbox", US, source="play.csv"),
            said("Beats Tunely", "Tunely", US, product="Bopbox", source="play.csv"),
        ]
    )["views"]
    assert [(v["product"], v["source"], v["pooled"], v["reviews"], score(v["against"]["rival"])) for v in views] == [
        ("Tunely", None, False, 7, (1, 1, 0)),
        ("Tunely", "ios.csv", False, 6, (0, 1, 0)),
        ("Tunely", "play.csv", False, 1, (1, 0, 0)),
        ("Bopbox", None, False, 1, (1, 0, 0)),
        (None, None, True, 8, (2, 1, 0)),
    ]
    (pair,) = views[0]["head_to_head"]
    assert (pair["rival"], score(pair["ours"]), score(pair["theirs"])) == ("Bopbox", (1, 1, 0), (1, 0, 0))


def test_hundreds_of_small_products_open_on_the_pooled_view():
    summary = summary_of([said("Bopbox wins", "Bopbox", THEM, product=f"item {n}") for n in range(200)])
    assert (summary["views"][0]["pooled"], summary["views"][0]["rivals"][0]["losses"]) == (True, 200)
    assert len(summary["views"]) == 17
    assert "Of 200 reviewed products, 16 have a view" in summary["notes"][0]


def dated(days, each=40):
    return [one for day in days for one in plain(each, date=datetime.date(2024, 1, 1) + datetime.timedelta(day))]


@pytest.mark.parametrize(
    ("findings", "unit", "periods", "trend", "outside"),
    [
        (plain(50), "day", 0, False, 50),
        (dated(range(7)), "day", 7, False, 0),
        (dated(range(70)), "week", 10, True, 0),
        (dated(range(366), each=4), "month", 12, True, 0),
        (dated(range(0, 366, 9), each=1), "month", 12, False, 0),
        (dated(range(70)) + plain(1, date=datetime.date(1970, 1, 1)), "week", 10, True, 1),
        (plain(1, date=datetime.date.min) + plain(1, date=datetime.date.max), "year", 2, False, 0),
    ],
)
def test_periods_fit_the_dates(findings, unit, periods, trend, outside):
    timeline = only_view(findings)["timeline"]
    assert (timeline["unit"], len(timeline["periods"])) == (unit, periods)
    assert (timeline["trend"], timeline["outside"]) == (trend, outside)


def test_a_period_has_its_own_denominator():
    vote = said("Bopbox wins", "Bopbox", THEM, date=datetime.date(2024, 1, 14))
    second = only_view([*dated(range(70)), vote])["timeline"]["periods"][1]
    assert (second["first"], second["last"], second["reviews"]) == ("2024-01-08", "2024-01-14", 281)
    assert score(second["competitors"]) == (0, 1, 0)


def test_suggestions_are_frequent_new_names():
    names = ["Wavelet"] * 3 + ["wave-let"] * 2 + ["Zed"] * 2 + ["Once"] + ["Tunely", "tunelyy", "Bopbox Pro"] * 9
    summary = summary_of([JudgedReview(review(), unlisted=(name,)) for name in names])
    assert suggestions(summary) == [("Wavelet", 5), ("Zed", 2)]


def test_a_name_that_discovery_ruled_out_is_not_suggested(tmp_path):
    store = store_of(tmp_path, [JudgedReview(review(), unlisted=(name,)) for name in ["Zurbach"] * 9 + ["Zed"] * 2])
    manifest = store.manifest.model_copy(update={"products": Products(no_rivals=("ZURBACH",))})
    with select(View(Store(tmp_path, manifest), CATALOG, ()), Filter.of({})) as selection:
        summary = summarize(selection)
    assert suggestions(summary) == [("Zed", 2)]
    assert summary["views"][0]["unlisted"]["name"] == "Zed"


def test_quotes_are_masked_with_their_marks_in_place():
    text = "😀😀 jo@example.org or 202-555-0143: Bopbox has fewer ads"
    findings = [
        said(text, "Bopbox", THEM, aspect="ads", opinion="fewer", row=4, rating=2),
        said("Bopbox mailed kim@example.org", "Bopbox", THEM, aspect="kim@example", row=9),
    ]
    summary = summary_of(findings)
    quote = summary["quotes"][0]
    shown = quote["passages"][0]["text"]
    assert shown == "😀😀 •••••••••••••• or ••••••••••••: Bopbox has fewer ads"
    marked = {role: shown[start:end] for _, start, end, role in quote["votes"][0]["marks"]}
    assert marked == {"sentence": shown, "mention": "Bopbox", "aspect": "ads", "opinion": "fewer"}
    assert (quote["source"], quote["row"], quote["stars"]) == ("reviews.csv", 4, 2)
    assert "example" not in json.dumps(summary)


def test_only_a_huge_review_is_cut_to_its_comparison():
    sentence = "Bopbox has fewer ads."
    text = "Some words. " * 500 + sentence + " More words." * 500
    huge = text.replace("words", "and yet more words")
    whole, quote = summary_of([said(each, "Bopbox", THEM, sentence=sentence, row=len(each)) for each in (text, huge)])[
        "quotes"
    ]
    assert whole["passages"] == [{"field": "text", "text": text, "cut": [False, False]}]
    (passage,) = quote["passages"]
    assert passage["cut"] == [True, True]
    assert f" {passage['text']} " in huge
    assert len(passage["text"]) < 250
    assert [passage["text"][start:end] for _, start, end, _ in quote["votes"][0]["marks"]] == [sentence, "Bopbox"]
