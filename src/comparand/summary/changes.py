"""Whether losses rose, fell or stood out, among reviews of like length.

A long review is many times as likely to compare as a short one. So an export that gains two-word reviews has fewer
losses per review, though no opinion has changed. A claim must hold both overall and within bands of length.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from comparand.summary.scores import Z, share
from comparand.summary.timeline import FEWEST_REVIEWS

# Where a band ends, in characters. Finer bands would hide real changes, as unhappy reviewers write more.
BANDS = (30, 100, 300, 1000)
BAND = " + ".join(f"(characters >= {end})::INTEGER" for end in BANDS)

# What is left of the mix within a band passes a test on very many reviews, so a change must also be this large.
_LEAST_CHANGE = 1.2
# The highest of many periods stands above the others by chance alone, so a spike must be this many times as high.
_LEAST_SPIKE = 2
FEWEST_IN_SPIKE = 5

Key = TypeVar("Key")
Change = Literal["worse", "better"]


@dataclass(slots=True)
class Group:
    """Reviews, and the losses in them, by band of length. The band is None where the run kept no lengths."""

    reviews: Counter[int | None] = field(default_factory=Counter)
    losses: Counter[int | None] = field(default_factory=Counter)


def joined(groups: Iterable[Group]) -> Group:
    result = Group()
    for group in groups:
        result.reviews += group.reviews
        result.losses += group.losses
    return result


def like_length_rates(one: Group, other: Group) -> tuple[float, float] | None:
    """Each group's losses per review if both had the same mix of lengths (Mantel-Haenszel weights)."""
    weights = {band: 1 / (1 / one.reviews[band] + 1 / other.reviews[band]) for band in _shared_bands(one, other)}
    if not weights:
        return None
    first, second = (
        sum(weight * group.losses[band] / group.reviews[band] for band, weight in weights.items())
        for group in (one, other)
    )
    return first / sum(weights.values()), second / sum(weights.values())


def change(before: Group, after: Group) -> Change | None:
    if _loses_more(after, before, _LEAST_CHANGE):
        return "worse"
    return "better" if _loses_more(before, after, _LEAST_CHANGE) else None


def spike(groups: Mapping[Key, Group]) -> Key | None:
    """The period or version whose losses per review stand clearly above those of all the others together."""
    spikes = {}
    for key, group in groups.items():
        others = joined(groups[other] for other in groups if other != key)
        reviews, losses = group.reviews.total(), group.losses.total()
        if losses < FEWEST_IN_SPIKE or min(reviews, others.reviews.total()) < FEWEST_REVIEWS:
            continue
        if _loses_more(group, others, _LEAST_SPIKE):
            spikes[key] = share(losses, reviews)["low"]
    return max(spikes, key=spikes.__getitem__, default=None)


def _loses_more(one: Group, other: Group, times: float) -> bool:
    """Whether `one` loses `times` as often as `other` or more, beyond chance, overall and at like length."""
    here, there = (share(group.losses.total(), group.reviews.total()) for group in (one, other))
    rates = like_length_rates(one, other)
    if rates is None or here["low"] <= there["high"]:
        return False
    if here["value"] < times * there["value"] or rates[0] < times * rates[1]:
        return False
    # The Mantel-Haenszel test for rates: with no difference, a band's losses divide as its reviews do.
    excess = variance = 0.0
    for band in _shared_bands(one, other):
        part = one.reviews[band] / (one.reviews[band] + other.reviews[band])
        losses = one.losses[band] + other.losses[band]
        excess += one.losses[band] - losses * part
        variance += losses * part * (1 - part)
    return excess - 0.5 > Z * math.sqrt(variance)


def _shared_bands(one: Group, other: Group) -> list[int]:
    return sorted(band for band in one.reviews & other.reviews if band is not None)
