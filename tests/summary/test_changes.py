"""A change or a bad release is claimed only if it holds among reviews of like length."""

import datetime

import pytest
from summary.invented import THEM, plain, said, summary_of

LONG = "Bopbox. " + "And much else besides. " * 10


def months(*mixes, counterpart="Bopbox"):
    """Months of 100 long reviews. A mix is how many of those lose, and how many short ones come with them."""
    findings = []
    for month, (lost, short) in enumerate(mixes, 1):
        fields = {"date": datetime.date(2024, month, 15), "version": f"1.{month}"}
        findings += [said(LONG, counterpart, THEM, **fields)] * lost
        findings += plain(100 - lost, text=LONG, **fields) + plain(short, text="Good app", **fields)
    return summary_of(findings)["views"][0]


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        ((15, 0), (15, 400), None),
        ((15, 400), (15, 0), None),
        ((15, 0), (40, 0), "worse"),
        ((40, 100), (12, 100), "better"),
        ((40, 0), (12, 100), "better"),
        # The chart falls while long reviews lose more, so neither claim would be fair.
        ((15, 0), (30, 600), None),
    ],
)
def test_a_change_must_hold_overall_and_at_like_length(before, after, change):
    timeline = months(*[before] * 4, *[after] * 4)["timeline"]
    assert timeline["halves"]
    assert timeline["change"] == change


def test_the_rates_at_like_length_ignore_the_mix():
    earlier, later = months(*[(15, 0)] * 6, *[(15, 200)] * 2)["timeline"]["like_length"]
    assert earlier == later == 0.15


def test_a_release_stands_out_only_at_like_length():
    assert months((10, 400), (10, 0), (10, 400), counterpart="earlier")["releases"]["spike"] is None
    assert months((3, 50), (30, 50), (2, 50), counterpart="earlier")["releases"]["spike"] == {
        **{"version": "1.2", "first": None},
        **{"reviews": 150, "losses": 30, "other_reviews": 300, "other_losses": 5},
    }
