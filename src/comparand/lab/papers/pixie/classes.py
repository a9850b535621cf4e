"""The order of a classifier's three outputs."""

from torch import Tensor

from comparand.records import Judgement, Preferred

CLASSES = (Preferred.CURRENT, Preferred.NONE, Preferred.OTHER)
"""A model folder's format version covers this order. NONE is in the middle, so reversing a row swaps the sides."""


def judgement_of(chances: Tensor) -> Judgement:
    return Judgement(CLASSES[int(chances.argmax())], float(chances.max()))
