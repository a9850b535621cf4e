"""Scores for preference classification. docs/evaluation.md states the rules."""

from collections.abc import Sequence

import numpy as np

from comparand.evaluation.bootstrap import Array, Statistics, percent
from comparand.records import Preferred

CLASSES = (Preferred.CURRENT, Preferred.NONE, Preferred.OTHER)


def weighted_f1(gold: Sequence[Preferred], predicted: Sequence[Preferred]) -> float:
    """The classes' F1, 0 to 100, weighted by their shares of `gold`."""
    return preference_statistics(gold, predicted).scores()["weighted_f1"]


def preference_statistics(
    gold: Sequence[Preferred], predicted: Sequence[Preferred], sentences: Sequence[int] | None = None
) -> Statistics:
    """The counts behind `accuracy`, and `X_precision`, `X_recall` and `X_f1` for X in current, none, other, weighted.

    Verdicts with the same number in `sentences` are resampled together. By default each is a sentence of its own.
    """
    cells = [CLASSES.index(a) * len(CLASSES) + CLASSES.index(b) for a, b in zip(gold, predicted, strict=True)]
    distinct, rows = np.unique(range(len(gold)) if sentences is None else sentences, return_inverse=True)
    counts = np.zeros((len(distinct), len(CLASSES) ** 2))
    np.add.at(counts, (rows, np.array(cells, dtype=int)), 1)
    return Statistics(counts, _formulas)


def confusion(statistics: Statistics) -> dict[str, dict[str, int]]:
    """How many verdicts of each gold class (the outer key) were given each class (the inner key)."""
    return {
        gold.value: {given.value: int(count) for given, count in zip(CLASSES, row, strict=True)}
        for gold, row in zip(CLASSES, _matrix(statistics.counts.sum(axis=0)), strict=True)
    }


def _matrix(sums: Array) -> Array:
    return sums.reshape(*sums.shape[:-1], len(CLASSES), len(CLASSES))


def _formulas(sums: Array) -> dict[str, Array]:
    matrix = _matrix(sums)
    correct, gold, predicted = matrix.diagonal(axis1=-2, axis2=-1), matrix.sum(axis=-1), matrix.sum(axis=-2)
    total = gold.sum(axis=-1)
    measures = {
        "precision": percent(correct, predicted),
        "recall": percent(correct, gold),
        "f1": percent(2 * correct, gold + predicted),
    }
    scores = {
        f"weighted_{name}": (values * gold).sum(axis=-1) / np.maximum(total, 1) for name, values in measures.items()
    }
    for index, label in enumerate(CLASSES):
        scores |= {f"{label.lower()}_{name}": values[..., index] for name, values in measures.items()}
    return scores | {"accuracy": percent(correct.sum(axis=-1), total)}
