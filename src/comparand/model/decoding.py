"""The network's scores to spans, quintuples and verdicts."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from comparand.model.encoding import Tokens
from comparand.model.outputs import (
    COUNTERPARTS,
    EXPLICIT_COLUMN,
    PREFERENCES,
    SWITCH_COLUMNS,
    SWITCHES,
    WINNER_COLUMNS,
    WINNERS,
    Decision,
    Decisions,
    NameUse,
    Thresholds,
)
from comparand.records import Quintuple, Span

Floats = NDArray[np.float32]
# First token, last token and probability. Token 0 stands for "no such element".
Scored = tuple[int, int, float]

_MOST_SPANS = 6
_LEAST_OPINION, _LEAST_FURTHER_ELEMENT, _LEAST_ASPECT = 0.1, 0.3, 0.05
_LETTERS = re.compile("[A-Za-zÀ-ž]{2}")


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), dtype=np.float32)


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True), dtype=np.float32)


def best_spans(scores: Floats, least: float = _LEAST_OPINION) -> list[Scored]:
    """The best span of a start-by-end matrix, and the others that reach `least` and overlap no better one."""
    flat = scores.ravel()
    # The training loss is minimised by scores that are half the log-odds.
    passing = np.flatnonzero(flat >= np.log(least / (1 - least)) / 2)
    ranked = passing[np.argsort(-flat[passing], kind="stable")] if len(passing) else flat.argmax(0, keepdims=True)
    spans: list[Scored] = []
    for index, probability in zip(ranked.tolist(), sigmoid(2 * flat[ranked]).tolist(), strict=True):
        first, last = divmod(index, scores.shape[1])
        if not spans or (first and spans[0][0] and all(last < start or end < first for start, end, _ in spans)):
            spans.append((first, last, probability))
    return spans[:_MOST_SPANS]


def quintuples_of(
    sentence: str, tokens: Tokens, opinion: Scored, elements: Floats, preference: Floats, gaps: Floats
) -> Iterator[Quintuple]:
    """Every combination of the subjects, objects and aspects that one opinion has."""
    preferences = softmax(preference)
    opinion_span = span_of(sentence, tokens, *opinion[:2], gaps)
    for chosen in product(*(best_spans(scores, _LEAST_FURTHER_ELEMENT) for scores in elements)):
        subject, object_, aspect = (span_of(sentence, tokens, first, last) for first, last, _ in chosen)
        if subject or object_ or aspect or opinion_span:
            confidence = prod(span[2] for span in (opinion, *chosen)) * float(preferences.max())
            yield Quintuple(subject, object_, aspect, opinion_span, PREFERENCES[preferences.argmax()], confidence)


def span_of(sentence: str, tokens: Tokens, first: int, last: int, gaps: Floats | None = None) -> Span | None:
    """Tokens `first` to `last`, widened to whole words, less the tokens that `gaps` marks."""
    if first == 0:
        return None
    start, end = whole_words(sentence, tokens.offsets[first][0], tokens.offsets[last][1])
    skipped = [] if gaps is None else [index for index in range(first + 1, last) if gaps[index] > 0]
    if not skipped:
        return Span.of(sentence, start, end)
    parts = (start, tokens.offsets[skipped[0] - 1][1]), (tokens.offsets[skipped[-1] + 1][0], end)
    return Span.of(sentence, start, end, parts)


def whole_words(sentence: str, start: int, end: int) -> tuple[int, int]:
    while start and _LETTERS.match(sentence, start - 1):
        start -= 1
    while _LETTERS.match(sentence, end - 1):
        end += 1
    return start, end


def names_of(sentence: str, tokens: Tokens, scores: Floats) -> tuple[tuple[Span, NameUse], ...]:
    """The product names in a sentence, each with its likeliest use."""
    uses = softmax(scores[: len(tokens.ids) - 1, : len(NameUse)])
    runs: list[list[int]] = []
    for index in (np.flatnonzero(uses[1:, NameUse.NO_NAME] < 0.5) + 1).tolist():
        if runs and runs[-1][-1] == index - 1 and scores[index, len(NameUse)] < 0:
            runs[-1].append(index)
        else:
            runs.append([index])
    spans = {span_of(sentence, tokens, run[0], run[-1]): int(uses[run, 1:].sum(axis=0).argmax()) for run in runs}
    return tuple((span, NameUse(use + 1)) for span, use in spans.items() if span)


def aspects_of(sentence: str, tokens: Tokens, scores: Floats) -> tuple[tuple[Span, float], ...]:
    """The aspect spans with their probabilities, in reading order."""
    spans: dict[Span | None, float] = {}
    for first, last, probability in best_spans(scores, _LEAST_ASPECT):
        spans.setdefault(span_of(sentence, tokens, first, last), probability)
    found = [(span, probability) for span, probability in spans.items() if span and probability >= _LEAST_ASPECT]
    return tuple(sorted(found, key=lambda aspect: aspect[0].start))


def decisions_of(verdicts: Floats, thresholds: Thresholds) -> Decisions:
    """The counterparts that one question's sentence compares with."""
    decisions = {}
    winners = softmax(verdicts[:, WINNER_COLUMNS] / thresholds.temperature)
    for against, row, chances in zip(COUNTERPARTS, verdicts, winners.tolist(), strict=True):
        best = chances.index(max(chances[:-1]))
        preferred = WINNERS[best]
        if preferred and 1 - chances[-1] >= getattr(thresholds, against.value):
            switch = SWITCHES[row[SWITCH_COLUMNS].argmax()]
            decisions[against] = Decision(preferred, switch, bool(row[EXPLICIT_COLUMN] > 0), chances[best])
    return decisions
