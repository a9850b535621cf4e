"""Wins, losses and neither, and how far a share of them can be trusted."""

import math
from collections.abc import Iterable
from typing import TypedDict

FEWEST_DECIDED = 20
Z = 1.96


class Score(TypedDict):
    """Votes for the reviewed product, for the other side, and for neither."""

    wins: int
    losses: int
    neither: int


class Share(TypedDict):
    """A proportion with the ends of its 95% Wilson interval, each from 0 to 1."""

    value: float
    low: float
    high: float


def total(score: Score) -> int:
    return score["wins"] + score["losses"] + score["neither"]


def added(scores: Iterable[Score]) -> Score:
    result = Score(wins=0, losses=0, neither=0)
    for score in scores:
        result["wins"] += score["wins"]
        result["losses"] += score["losses"]
        result["neither"] += score["neither"]
    return result


def share(count: int, of: int) -> Share:
    """`count` out of `of`, which must be positive."""
    value = min(count / of, 1)
    spread = Z * math.sqrt(value * (1 - value) / of + Z**2 / (4 * of**2))
    low, high = ((value + Z**2 / (2 * of) + sign * spread) / (1 + Z**2 / of) for sign in (-1, 1))
    return Share(value=round(value, 4), low=round(abs(low), 4), high=round(high, 4))


def win_share(score: Score) -> Share | None:
    """Wins among the decided votes; None where those are too few for a percentage."""
    decided = score["wins"] + score["losses"]
    return share(score["wins"], decided) if decided >= FEWEST_DECIDED else None


def lean(score: Score) -> int:
    """1 or -1 where wins or losses lead by more than chance would give, else 0."""
    decided = score["wins"] + score["losses"]
    margin = score["wins"] - score["losses"]
    # With the continuity correction, five votes to none is still not enough, as in an exact sign test.
    clear = decided and abs(margin) - 1 > Z * math.sqrt(decided)
    return (1 if margin > 0 else -1) if clear else 0
