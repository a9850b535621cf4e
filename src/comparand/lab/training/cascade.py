"""The thresholds that save time: which sentences pass the gate, and which reviews reach the judge."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from comparand.lab.training.review_tuning import FEWEST_TO_TUNE, DevReviews, Flags
from comparand.model.model import Model
from comparand.model.outputs import Thresholds
from comparand.records import Against
from comparand.text.sentences import split_sentences

_UNNAMED = (Against.EARLIER, Against.OTHERS)
_COUNTERPART_GRID = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)
# The gate saves the time of both passes, so it gets this share of the F1 that speed may cost.
_GATE_SHARE = 0.75
# With no whole reviews to tune on, the gate keeps this share of the sentences that would be asked about.
_KEPT = 0.98


class Cascade:
    """Which dev reviews reach the judge without naming a rival, under given thresholds."""

    def __init__(self, model: Model, reviews: DevReviews) -> None:
        self._reviews = reviews
        texts = [(i, each.text) for i, each in enumerate(reviews.reviews) if not reviews.names_rival[i]]
        placed = [(index, text[start:end]) for index, text in texts for start, end in split_sentences(text)]
        self._owners = np.array([index for index, _ in placed], dtype=np.int64)
        self._gate = model.gate_chances([sentence for _, sentence in placed])
        self._counterpart = model.counterpart_chances([sentence for _, sentence in placed])

    def passed(self, thresholds: Thresholds) -> Flags:
        likely = (self._gate >= thresholds.gate) & (self._counterpart >= thresholds.counterpart)
        return np.isin(np.arange(len(self._reviews.reviews)), self._owners[likely])

    def tuned(self, thresholds: Thresholds, gated: bool, cost: float) -> Thresholds:
        """The strictest thresholds that lose at most `cost` points of F1 on unnamed counterparts."""
        if len(self._reviews.reviews) < FEWEST_TO_TUNE:
            return thresholds
        tried = [replace(thresholds, counterpart=least, gate=0.0) for least in _COUNTERPART_GRID]
        thresholds = self._strictest(tried, cost * (1 - _GATE_SHARE))
        if gated:
            grid = [0.0, *np.quantile(self._gate, np.arange(0.3, 0.95, 0.01)).round(4).tolist()]
            thresholds = self._strictest([replace(thresholds, gate=least) for least in grid], cost * _GATE_SHARE)
        return thresholds

    def _strictest(self, tried: Iterable[Thresholds], cost: float) -> Thresholds:
        scored = [(each, self._reviews.f1(each, _UNNAMED, self.passed(each))) for each in tried]
        return [each for each, f1 in scored if f1 >= scored[0][1] - cost][-1]


def gate_threshold(model: Model, sentences: Sequence[str]) -> float:
    """For a model without dev reviews, from unlabelled `sentences`."""
    likely = model.counterpart_chances(sentences) >= model.thresholds.counterpart
    return float(np.quantile(model.gate_chances(sentences)[likely], 1 - _KEPT)) if likely.any() else 0.0
