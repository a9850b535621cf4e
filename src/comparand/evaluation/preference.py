"""Scores for preference classification."""

from collections import Counter
from collections.abc import Sequence

from comparand.records import Preferred


def weighted_f1(gold: Sequence[Preferred], predicted: Sequence[Preferred]) -> float:
    """The classes' F1, 0 to 100, weighted by their shares of `gold`."""
    correct = Counter(a for a, b in zip(gold, predicted, strict=True) if a == b)
    found = Counter(predicted)
    return sum(200 * correct[label] / (n + found[label]) * n / len(gold) for label, n in Counter(gold).items())
