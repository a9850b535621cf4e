"""Asking the judge about a sample of each candidate's reviews, until the answer is clear."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from comparand.catalog.catalog import Catalog
from comparand.catalog.sample import Place, Sample, tokens_in
from comparand.records import Review

# For the judge and the tagger together.
_TOKENS = 36_000
_REVIEWS_A_ROUND, _MOST_REVIEWS, _MOST_REVIEWS_GATED = 5, 60, 300
_TRIALS_A_ROUND = 10
LEAST_SHARE = 0.32
"""A rival is compared in at least this share of the reviews that name it."""
# The leaders' order decides the report's headline, so they are sampled until it is clear.
_LEADERS = 6
# The intervals are one-sided at 90%.
_Z = 1.28


class RivalJudge(Protocol):
    """What discovery needs from the judge."""

    def compared(self, catalog: Catalog, reviews: Sequence[Review]) -> Sequence[Collection[str]]:
        """For each review, the catalog's products that it compares its own product with."""


@dataclass(eq=False)
class Trial:
    """One name's reviews, one mention in each, and the answers so far. Any first few of `places` are a fair sample."""

    name: str
    places: list[Place]
    reviews: int
    answers: list[bool] = field(default_factory=list)

    @property
    def share(self) -> float:
        return sum(self.answers) / max(len(self.answers), 1)

    @property
    def estimate(self) -> float:
        """The number of its reviews that compare."""
        return self.share * self.reviews

    def interval(self) -> tuple[float, float]:
        """Wilson's interval for `share`, which closes as the answers come to cover all the reviews."""
        count, share = len(self.answers), self.share
        if not count:
            return 0.0, 1.0
        spread = _Z**2 * (1 - count / self.reviews) / count
        half = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
        return (share + spread / 2 - half) / (1 + spread), (share + spread / 2 + half) / (1 + spread)


def trial_of(sample: Sample, name: str, places: Sequence[Place]) -> tuple[Trial, float]:
    """A trial of the reviews with these mentions, and the number that the gate expects to compare."""
    reviews = list(dict.fromkeys(place.review for place in places))
    gated = set(reviews[:_MOST_REVIEWS_GATED])
    some = [place for place in places if place.review in gated]
    best: dict[int, tuple[float, Place]] = {}
    for chance, place in zip(sample.chances([sample.snippet(place) for place in some]), some, strict=True):
        best[place.review] = max(best.get(place.review, (chance, place)), (chance, place))
    ranked = sorted(best.values(), reverse=True)
    # Steps of the golden ratio through the gate's ranking: a stratified sample, wherever it stops.
    order = sorted(range(len(ranked)), key=lambda step: (0.3 + step * 0.6180339887) % 1)
    spread = [place for _, (_, place) in sorted(zip(order, ranked, strict=True))]
    expected = len(reviews) * sum(chance for chance, _ in ranked) / max(len(ranked), 1)
    return Trial(name, spread, len(reviews)), expected


def hold(
    sample: Sample,
    judge: RivalJudge,
    catalog: Catalog,
    trials: Sequence[Trial],
    owners: Sequence[str | None],
    least: int,
) -> None:
    """Fill in the answers of `trials`, which come most promising first, within a fixed number of tokens.

    `owners` is the product of each sampled review, and `least` the fewest comparing reviews that make a rival.
    """
    answered: dict[Review, Collection[str]] = {}

    def question(place: Place) -> Review:
        review = sample.reviews[place.review]
        return Review(text=sample.passage(place), product=owners[place.review], language=review.language)

    left = _TOKENS
    while left > 0 and (open_trials := _undecided(trials, least)):
        asked: dict[Trial, list[Place]] = {}
        new: dict[Review, None] = {}
        for trial in open_trials:
            if left > 0:
                asked[trial] = trial.places[len(trial.answers) :][:_REVIEWS_A_ROUND]
                # A passage that names several candidates is judged once for them all.
                fresh = [each for each in map(question, asked[trial]) if each not in answered and each not in new]
                new |= dict.fromkeys(fresh)
                left -= sum(tokens_in(each.text) for each in fresh)
        answered |= zip(new, judge.compared(catalog, list(new)), strict=True)
        # The judge sees the name masked. The tagger sees it, and so can tell a product from a place or a feature.
        found = [place for trial, some in asked.items() for place in some if trial.name in answered[question(place)]]
        left -= sum(tokens_in(sample.snippet(place)) for place in found)
        tags = dict(zip(found, sample.tags_of(found), strict=True))
        for trial, some in asked.items():
            trial.answers += [any(tag.compared for tag in tags.get(place, ())) for place in some]


def _undecided(trials: Sequence[Trial], least: int) -> list[Trial]:
    """Those that may yet fall on either side of being a rival, or change places among the leaders."""
    leaders = sorted((each for each in trials if each.share >= LEAST_SHARE), key=lambda each: -each.estimate)[:_LEADERS]
    undecided = [trial for trial in trials if _is_open(trial, leaders, least)]
    if unasked := [trial for trial in undecided if not trial.answers]:
        return unasked
    # The tokens may run out, so they go first where the most reviews are in doubt.
    return sorted(undecided, key=lambda each: (each.interval()[0] - each.interval()[1]) * each.reviews)[
        :_TRIALS_A_ROUND
    ]


def _is_open(trial: Trial, leaders: Sequence[Trial], least: int) -> bool:
    low, high = trial.interval()
    if (
        len(trial.answers) >= min(len(trial.places), _MOST_REVIEWS)
        or high < LEAST_SHARE
        or high * trial.reviews < least
    ):
        return False
    if len(trial.answers) < 2 * _REVIEWS_A_ROUND or (low < LEAST_SHARE and len(trial.answers) < _MOST_REVIEWS // 2):
        return True
    return any(other is not trial and low <= other.estimate / trial.reviews <= high for other in leaders)
