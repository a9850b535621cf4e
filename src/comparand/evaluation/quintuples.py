"""Scores for quintuple extraction."""

from collections import Counter
from collections.abc import Hashable, Sequence

from comparand.records import Quintuple


def exact_f1(gold: Sequence[Sequence[Quintuple]], predicted: Sequence[Sequence[Quintuple]]) -> float:
    """Exact-match F1 by position, 0 to 100, over the sentences' tuples."""
    correct = total = 0
    for wanted, found in zip(gold, predicted, strict=True):
        total += len(wanted) + len(found)
        if wanted and found:
            correct += (Counter(map(_key, wanted)) & Counter(map(_key, found))).total()
    return 200 * correct / total if total else 0.0


def _key(each: Quintuple) -> Hashable:
    return each.preference, *(
        span and (span.start, span.end) for span in (each.subject, each.object, each.aspect, each.opinion)
    )
