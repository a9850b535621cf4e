"""Scores for quintuple extraction. docs/evaluation.md states the rules.

A predicted span whose `start` is negative is generated text that is not in the sentence: its tuple is always wrong.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from comparand.evaluation.bootstrap import Array, Statistics, percent
from comparand.records import Quintuple, Span

Tuples = Sequence[Quintuple]

MATCHES = ("exact", "proportional", "binary", "exact_string", "proportional_gold")
_HAN = re.compile("[\u3400-\u9fff]")


def exact_f1(gold: Sequence[Tuples], predicted: Sequence[Tuples]) -> float:
    """Exact-match F1 by position, 0 to 100, over the tuples of all the sentences."""
    correct = total = 0
    for wanted, found in zip(gold, predicted, strict=True):
        total += len(wanted) + len(found)
        correct += _identical(wanted, found, _position)
    return 200 * correct / total if total else 0.0


def quintuple_statistics(
    sentences: Sequence[str],
    gold: Sequence[Tuples],
    predicted: Sequence[Tuples],
    comparative: Sequence[bool] | None = None,
) -> Statistics:
    """The counts behind `MATCH_precision`, `MATCH_recall` and `MATCH_f1` for each of MATCHES, and `sentence_accuracy`.

    Spans index the sentences. `comparative` is the gold sentence label; by default, whether there is a gold tuple.
    """
    labels = [bool(wanted) for wanted in gold] if comparative is None else comparative
    rows = []
    for sentence, wanted, found, label in zip(sentences, gold, predicted, labels, strict=True):
        correct = _correct(sentence, wanted, found)
        rows.append([1, label == bool(found), len(wanted), len(found), *(correct[match] for match in MATCHES)])
    return Statistics(np.array(rows, dtype=float).reshape(len(rows), 4 + len(MATCHES)), _formulas)


def _formulas(sums: Array) -> dict[str, Array]:
    sentences, agreed, gold, predicted, *matched = np.moveaxis(sums, -1, 0)
    scores = {}
    for match, correct in zip(MATCHES, matched, strict=True):
        scores[f"{match}_precision"] = percent(correct, predicted)
        scores[f"{match}_recall"] = percent(correct, gold)
        scores[f"{match}_f1"] = percent(2 * correct, gold + predicted)
    return scores | {"sentence_accuracy": percent(agreed, sentences)}


def _correct(sentence: str, gold: Tuples, predicted: Tuples) -> dict[str, float]:
    """The credit that one sentence earns under each rule, each with the one-to-one pairing that is best for it."""
    if not gold or not predicted:
        return dict.fromkeys(MATCHES, 0)
    credits = np.array([[_shares(sentence, wanted, found) for found in predicted] for wanted in gold])
    of_predicted, of_gold = credits[..., 0], credits[..., 1]
    return {
        "exact": _identical(gold, predicted, _position),
        "proportional": _best_pairing(of_predicted),
        "binary": _best_pairing(np.ceil(of_predicted)),
        "exact_string": _identical(gold, predicted, lambda span: span.text),
        "proportional_gold": _best_pairing(of_gold),
    }


def _identical(gold: Tuples, predicted: Tuples, identity: Callable[[Span], Hashable]) -> int:
    if not gold or not predicted:
        return 0
    wanted, found = (
        Counter(
            (quintuple.preference, *(span and identity(span) for span in _elements(quintuple)))
            for quintuple in tuples
            if _in_sentence(quintuple)
        )
        for tuples in (gold, predicted)
    )
    return (wanted & found).total()


def _shares(sentence: str, gold: Quintuple, predicted: Quintuple) -> tuple[float, float]:
    """The tuples' overlap as a share of the predicted and of the gold length; 0 unless every element overlaps."""
    if gold.preference != predicted.preference or not _in_sentence(predicted):
        return 0, 0
    by_character = _HAN.search(sentence) is not None

    def length(start: int, end: int) -> int:
        return len(sentence[start:end] if by_character else sentence[start:end].split())

    shared = in_predicted = in_gold = 0
    for wanted, found in zip(_elements(gold), _elements(predicted), strict=True):
        if wanted is None and found is None:
            continue
        if wanted is None or found is None:
            return 0, 0
        overlap = length(max(wanted.start, found.start), min(wanted.end, found.end))
        if not overlap:
            return 0, 0
        shared += overlap
        in_predicted += length(found.start, found.end)
        in_gold += length(wanted.start, wanted.end)
    return (shared / in_predicted, shared / in_gold) if shared else (1, 1)


def _best_pairing(credits: Array) -> float:
    return float(credits[linear_sum_assignment(credits, maximize=True)].sum())


def _elements(quintuple: Quintuple) -> tuple[Span | None, ...]:
    return quintuple.subject, quintuple.object, quintuple.aspect, quintuple.opinion


def _in_sentence(quintuple: Quintuple) -> bool:
    return all(span is None or span.start >= 0 for span in _elements(quintuple))


def _position(span: Span) -> tuple[int, int]:
    return span.start, span.end
