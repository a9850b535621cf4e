import datetime
import json

import pytest
from summary.invented import review

from comparand.judging.results import JudgedReview
from comparand.summary import tally as tallies
from comparand.summary.tally import Tally

NEW_YEAR = datetime.date(2023, 1, 1)


def tally_of(findings):
    tally = Tally()
    for finding in findings:
        tally.add(finding)
    return tally


def daily(days):
    return [
        JudgedReview(
            review(date=NEW_YEAR + datetime.timedelta(day), rating=day % 5 + 1, version=f"1.{day % 3}"),
            unlisted=("Zed",),
        )
        for day in range(days)
    ]


@pytest.mark.parametrize("days", [30, 500, 900])
def test_merged_shards_equal_one_tally_through_json(days):
    findings, merged = daily(days), Tally()
    for start in range(0, days, 450):
        merged.merge(Tally.from_json(json.loads(json.dumps(tally_of(findings[start : start + 450]).to_json()))))
    assert merged == tally_of(findings)
    assert merged.unlisted == {"Zed": days}


def test_many_days_become_months_and_keep_their_ends():
    totals = tally_of(daily(500)).groups["Tunely", "reviews.csv"]
    assert totals.monthly
    assert totals.dates[datetime.date(2023, 2, 1)] == 28
    assert (totals.first, totals.last) == (NEW_YEAR, datetime.date(2024, 5, 14))


def test_ratings_are_whole_stars_and_nonsense_is_left_out():
    ratings = [4.5, 4.4, 5, None, float("nan"), float("inf"), -1, 20240101]
    totals = tally_of(JudgedReview(review(rating=rating)) for rating in ratings).groups["Tunely", "reviews.csv"]
    assert (totals.reviews, totals.stars) == (8, {5: 2, 4: 1})


def test_it_stays_bounded_and_loses_no_review(monkeypatch):
    for limit in ("MOST_GROUPS", "MOST_VERSIONS", "MOST_UNLISTED"):
        monkeypatch.setattr(tallies, limit, 10)
    tally = tally_of(
        JudgedReview(review(product=f"item {n % 25}", version=str(n)), unlisted=(f"name {n}", "Zed"))
        for n in range(1000)
    )
    assert [totals.reviews for totals in tally.groups.values()] == [40] * 10
    assert tally.overflow.reviews == 600
    assert {len(totals.versions) for totals in tally.groups.values()} == {10}
    assert len(tally.unlisted) <= 20
    assert tally.unlisted["Zed"] == 1000


def test_an_unlisted_name_counts_once_a_review_and_never_for_the_product_itself():
    tally = tally_of([JudgedReview(review(product="Sonix X200"), unlisted=("zed", "Zed", "Sonix", "Son"))])
    assert tally.unlisted == {"Zed": 1, "Son": 1}
