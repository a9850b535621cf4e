"""The assigning step: the order of the gold tuples that is closest to what the model predicted (Eq. 6 to 9)."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from comparand.lab.papers.unicoqe.template import Written

_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+")
# Ties go to the default order, so that an exchange is always a gain.
_TIE = 1e-9


def iou(one: str, other: str) -> float:
    """Intersection over union of the tokens: words, or Chinese characters."""
    first, second = Counter(_TOKEN.findall(one)), Counter(_TOKEN.findall(other))
    union = (first | second).total()
    return (first & second).total() / union if union else 1.0


def similarity(predicted: Written, gold: Written) -> float:
    """Eq. 6. A malformed prediction resembles nothing."""
    return sum(map(iou, predicted, gold)) / len(gold) if len(predicted) == len(gold) else 0.0


def assigned_order(predicted: Sequence[Written], gold: Sequence[Written]) -> list[int]:
    """A permutation of `gold`. Eq. 9 sums over the first predictions only; gold tuples beyond them keep their order."""
    costs = [
        [1 - similarity(guess, wanted) + _TIE * (row - column) ** 2 for column, wanted in enumerate(gold)]
        for row, guess in enumerate(predicted[: len(gold)])
    ]
    matched: list[int] = linear_sum_assignment(np.reshape(costs, (len(costs), len(gold))))[1].tolist()
    return matched + [index for index in range(len(gold)) if index not in matched]
