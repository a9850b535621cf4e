"""Scoring the judge on whole dev reviews, and choosing its thresholds there."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from comparand.corpora.examples import Example, Offsets
from comparand.lab.training.aspects import overlap_f1
from comparand.lab.training.reviews import LikelyRivals, question_about
from comparand.model.decoding import Floats, softmax
from comparand.model.model import Model
from comparand.model.outputs import COUNTERPARTS, WINNER_COLUMNS, WINNERS, Thresholds
from comparand.model.reasons import reasons_of
from comparand.records import Against, Preferred

Flags = NDArray[np.bool_]
_Placed = tuple[Offsets, str | None]

FEWEST_TO_TUNE = 200
"""Below this many dev cases, tuning would fit noise, and a threshold keeps the value that it has."""
_NOT_COMPARED, _UNKNOWN = WINNERS.index(None), -1


class Outcome(NamedTuple):
    """The right and the given winner against one counterpart. None stands for no comparison."""

    against: Against
    wanted: Preferred | None
    given: Preferred | None
    confidence: float
    text: str


def best(start: Thresholds, name: str, grid: Iterable[float], quality: Callable[[Thresholds], float]) -> Thresholds:
    """`start` with the value of that threshold that has the highest quality."""
    return max((replace(start, **{name: round(float(value), 3)}) for value in grid), key=quality)


class DevReviews:
    """The judge's scores on what `analyze` would ask, with a catalog of the names that some dev review compares."""

    def __init__(self, model: Model, reviews: Sequence[Example]) -> None:
        self.reviews, self._topics = reviews, model.topics
        likely = LikelyRivals(reviews)
        asked, owners = [], []
        for index, review in enumerate(reviews):
            listed = likely.within(review)
            for number, rival in enumerate(listed or [None]):
                question, verdicts = question_about(review, rival, listed)
                # The unnamed counterparts are taken from a review's first question.
                asked.append((question, {Against.RIVAL: verdicts[Against.RIVAL]} if number else verdicts))
                owners.append(index)
        self._labels = [verdicts for _, verdicts in asked]
        self._scores = model.review_scores([question for question, _ in asked])
        self._owners = np.array(owners, dtype=np.int64)
        self.names_rival = np.array([bool(likely.within(review)) for review in reviews], dtype=bool)
        shape = len(asked), len(COUNTERPARTS)
        logits = [each.verdicts[:, WINNER_COLUMNS] for each in self._scores]
        self._logits = np.array(logits, dtype=np.float32).reshape(*shape, len(WINNERS))
        gold = [[WINNERS.index(v[k].preferred) if k in v else _UNKNOWN for k in COUNTERPARTS] for v in self._labels]
        self._gold = np.array(gold, dtype=np.int64).reshape(shape)

    def tuned(self, thresholds: Thresholds) -> Thresholds:
        if len(self.reviews) < FEWEST_TO_TUNE:
            return thresholds
        thresholds = best(thresholds, "review_temperature", np.arange(0.7, 2.51, 0.05), self._likelihood)
        return best(self.tuned_verdicts(thresholds), "reason", np.arange(0.2, 0.71, 0.05), self._reason_f1)

    def tuned_verdicts(self, thresholds: Thresholds) -> Thresholds:
        for against in COUNTERPARTS:
            # Dev is far denser in comparisons than an export, so a threshold under a half would flood real runs.
            grid = np.arange(0.5, 0.81, 0.05)
            thresholds = best(thresholds, against.value, grid, lambda each, kind=against: self.f1(each, [kind]))  # type: ignore[misc]
        return thresholds

    def only(self, chosen: Flags) -> "DevReviews":
        """A copy in which the verdicts of the reviews that are not `chosen` do not count."""
        part = copy(self)
        part._gold = np.where(chosen[self._owners, None], self._gold, _UNKNOWN)
        return part

    def scores(self, thresholds: Thresholds) -> dict[str, float]:
        if not self.reviews:
            return {}
        scores = {f"review {against.value} F1": self.f1(thresholds, [against]) for against in COUNTERPARTS}
        return scores | {"reason F1": self._reason_f1(thresholds), "topic accuracy": self._topic_accuracy(thresholds)}

    def f1(self, thresholds: Thresholds, kinds: Iterable[Against], passed: Flags | None = None) -> float:
        """F1 on (review, counterpart, winner). `passed` says which reviews reach the judge; by default, all."""
        columns = [COUNTERPARTS.index(kind) for kind in kinds]
        found, gold = self._found(thresholds, passed)[:, columns], self._gold[:, columns]
        voted, wanted = (found != _NOT_COMPARED) & (gold != _UNKNOWN), (gold != _NOT_COMPARED) & (gold != _UNKNOWN)
        return float(200 * (voted & (found == gold)).sum() / max(voted.sum() + wanted.sum(), 1))

    def outcomes(self, thresholds: Thresholds, passed: Flags) -> Iterator[Outcome]:
        found, chances = self._found(thresholds, passed), self._chances(thresholds)
        for row, column in np.argwhere(self._gold != _UNKNOWN).tolist():
            wanted, given = self._gold[row, column], found[row, column]
            confidence, text = float(chances[row, column, given]), self.reviews[self._owners[row]].text
            yield Outcome(COUNTERPARTS[column], WINNERS[wanted], WINNERS[given], confidence, text)

    def _chances(self, thresholds: Thresholds) -> Floats:
        return softmax(self._logits / thresholds.review_temperature)

    def _found(self, thresholds: Thresholds, passed: Flags | None) -> NDArray[np.int64]:
        chances = self._chances(thresholds)
        compared = 1 - chances[..., _NOT_COMPARED] >= [getattr(thresholds, kind.value) for kind in COUNTERPARTS]
        if passed is not None:
            compared &= (passed | self.names_rival)[self._owners, None]
        return np.where(compared, chances[..., :_NOT_COMPARED].argmax(-1), _NOT_COMPARED)

    def _likelihood(self, thresholds: Thresholds) -> float:
        """Of the given verdicts being right or wrong. The many easy cases of no comparison would swamp those."""
        likeliest = self._logits.argmax(-1)
        given = (self._gold != _UNKNOWN) & (likeliest != _NOT_COMPARED)
        confidence = self._chances(thresholds).max(-1)[given]
        return float(np.log(np.where(likeliest[given] == self._gold[given], confidence, 1 - confidence) + 1e-9).sum())

    def _reason_pairs(self, thresholds: Thresholds) -> Iterator[tuple[list[_Placed], list[_Placed]]]:
        """The labelled and the found reasons of each verdict that has labelled ones."""
        for scores, verdicts in zip(self._scores, self._labels, strict=True):
            for against, verdict in verdicts.items():
                if verdict.preferred and verdict.reasons is not None:
                    found = reasons_of(scores, against, thresholds, self._topics)
                    labelled = [(reason.place, reason.topic) for reason in verdict.reasons]
                    yield labelled, [((reason.span.start, reason.span.end), reason.topic) for reason in found]

    def _reason_f1(self, thresholds: Thresholds) -> float:
        pairs = list(self._reason_pairs(thresholds))
        gold, found = ([[place for place, _ in pair[side]] for pair in pairs] for side in (0, 1))
        return overlap_f1(gold, found)

    def _topic_accuracy(self, thresholds: Thresholds) -> float:
        """Of the labelled reasons that were found."""
        right = [
            topic == given
            for labelled, found in self._reason_pairs(thresholds)
            for (start, end), topic in labelled
            for (first, last), given in found
            if start < last and first < end
        ]
        return 100 * fmean(right) if right else 0.0
