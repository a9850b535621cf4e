"""Intervals for any score that is a function of counts summed over sentences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

CONFIDENCE = 95
# How many (resample, sentence) draws are held in memory at once.
_DRAWS = 2_000_000


@dataclass(frozen=True, slots=True)
class Statistics:
    """Sufficient statistics: a row of `counts` for each sentence, and the `formulas` that score a sum of rows.

    `formulas` works on the last axis, so that one call scores every resample.
    """

    counts: Array
    formulas: Callable[[Array], dict[str, Array]]

    def __len__(self) -> int:
        return len(self.counts)

    def scores(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.formulas(self.counts.sum(axis=0)).items()}

    def where(self, chosen: Sequence[bool]) -> "Statistics":
        return Statistics(self.counts[np.asarray(chosen, dtype=bool)], self.formulas)


@dataclass(frozen=True, slots=True)
class Estimate:
    """A score and its 95% percentile interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Difference(Estimate):
    """A score minus a baseline's. `p` is the two-sided p-value of their being equal."""

    p: float


@dataclass(frozen=True, slots=True)
class Bootstrap:
    """Resamples whole sentences with replacement. The same counts and seed give the same intervals."""

    resamples: int = 1000
    seed: int = 12345

    def estimate(self, statistics: Statistics) -> dict[str, Estimate]:
        resampled = self._resampled(statistics)
        return {name: Estimate(value, *_interval(resampled[name])) for name, value in statistics.scores().items()}

    def compare(self, system: Statistics, baseline: Statistics) -> dict[str, Difference]:
        """The paired bootstrap: two systems' statistics of the same sentences, scored on the same resamples."""
        if len(system) != len(baseline):
            raise ValueError(f"Paired systems need the same sentences, got {len(system)} and {len(baseline)}.")
        ours, theirs, base = self._resampled(system), self._resampled(baseline), baseline.scores()
        differences = {}
        for name, value in system.scores().items():
            gaps = ours[name] - theirs[name]
            crossings = int(min((gaps <= 0).sum(), (gaps >= 0).sum()))
            p = min(1.0, 2 * (crossings + 1) / (self.resamples + 1))
            differences[name] = Difference(value - base[name], *_interval(gaps), p)
        return differences

    def _resampled(self, statistics: Statistics) -> dict[str, Array]:
        """Each score in each resample. The draws depend only on the seed and the number of sentences."""
        size = len(statistics)
        if size == 0 or self.resamples < 1:
            raise ValueError(f"Cannot draw {self.resamples} resamples of {size} sentences.")
        random = np.random.default_rng(self.seed)
        step = max(1, _DRAWS // size)
        sums = [
            random.multinomial(size, np.full(size, 1 / size), min(step, self.resamples - done)) @ statistics.counts
            for done in range(0, self.resamples, step)
        ]
        return statistics.formulas(np.concatenate(sums))


def percent(part: Array, whole: Array) -> Array:
    """`part` of `whole` from 0 to 100, and 0 where `whole` is 0."""
    return 100 * part / np.where(whole > 0, whole, np.inf)


def _interval(values: Array) -> tuple[float, float]:
    low, high = np.percentile(values, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2])
    return float(low), float(high)
