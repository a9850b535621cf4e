"""The judge's scores on a whole review to verdicts with their reasons and topics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from comparand.model.decoding import Floats, decisions_of, sigmoid, softmax, whole_words
from comparand.model.encoding import Role, Tokens
from comparand.model.outputs import COUNTERPARTS, TOPIC_SCALE, Decisions, FoundReason, Thresholds
from comparand.records import Against, Span

_MOST_REASONS, _MOST_TOKENS, _LEAST_ATTENTION = 3, 7, 0.02
# A reason's other tokens need only this share of the threshold, so that it is seldom cut off in mid-phrase.
_EDGE = 2 / 3


@dataclass(frozen=True, slots=True)
class ReviewScores:
    """The network's outputs for one question. `attention`, `reasons` and `vectors` have a row for each token."""

    text: str
    tokens: Tokens
    verdicts: Floats
    attention: Floats
    reasons: Floats
    vectors: Floats
    topics: Floats
    """The unit vector of each topic class."""


def review_decisions(scores: ReviewScores, thresholds: Thresholds, topics: Sequence[str | None]) -> Decisions:
    """The counterparts that the review compares with."""
    decided = decisions_of(scores.verdicts, replace(thresholds, temperature=thresholds.review_temperature))
    if Role.ASKED not in scores.tokens.roles:
        decided = {against: decision for against, decision in decided.items() if against is not Against.RIVAL}
    decisions = {}
    for against, decision in decided.items():
        weights = zip(scores.tokens.offsets, scores.attention[:, COUNTERPARTS.index(against)].tolist(), strict=True)
        attention = tuple((start, weight) for (start, end), weight in weights if end and weight >= _LEAST_ATTENTION)
        reasons = tuple(reasons_of(scores, against, thresholds, topics))
        decisions[against] = replace(decision, reasons=reasons, attention=attention)
    return decisions


def reasons_of(
    scores: ReviewScores, against: Against, thresholds: Thresholds, topics: Sequence[str | None]
) -> list[FoundReason]:
    """The likeliest reasons for the verdict on one counterpart, in reading order. Repeated words count once."""
    column = 2 * COUNTERPARTS.index(against)
    chances = sigmoid(scores.reasons[:, column])
    possible = _runs(scores, chances >= _EDGE * thresholds.reason, scores.reasons[:, column + 1] > 0)
    runs = [run for run in possible if chances[run].max() >= thresholds.reason]
    found: dict[str, FoundReason] = {}
    for run in sorted(runs, key=lambda run: -chances[run].max()):
        offsets = scores.tokens.offsets
        span = Span.of(scores.text, *whole_words(scores.text, offsets[run[0]][0], offsets[run[-1]][1]))
        if all(span.end <= other.span.start or other.span.end <= span.start for other in found.values()):
            found.setdefault(span.text.lower(), _with_topic(scores, span, run, thresholds, topics))
        if len(found) == _MOST_REASONS:
            break
    return sorted(found.values(), key=lambda reason: reason.span.start)


def reason_at(
    scores: ReviewScores, span: Span, thresholds: Thresholds, topics: Sequence[str | None]
) -> FoundReason | None:
    """A span that something else found, with its topic and vector. None if the judge read no token of it."""
    parts, offsets = span.parts or ((span.start, span.end),), enumerate(scores.tokens.offsets)
    run = [index for index, (start, end) in offsets if any(start < last and first < end for first, last in parts)]
    return _with_topic(scores, span, run, thresholds, topics) if run else None


def _with_topic(
    scores: ReviewScores, span: Span, run: list[int], thresholds: Thresholds, topics: Sequence[str | None]
) -> FoundReason:
    vector = scores.vectors[run].mean(0)
    vector /= np.linalg.norm(vector)
    likely = softmax(TOPIC_SCALE * scores.topics @ vector)
    topic = topics[int(likely.argmax())] if likely.max() >= thresholds.topic else None
    return FoundReason(span, topic, tuple(round(x, 3) for x in vector.tolist()))


def _runs(scores: ReviewScores, inside: NDArray[np.bool_], begins: NDArray[np.bool_]) -> Iterator[list[int]]:
    """Consecutive tokens of one reason. A reason holds no name or line break, and has no punctuation at its ends."""
    offsets, text = scores.tokens.offsets, scores.text
    runs: list[list[int]] = []
    for index in np.flatnonzero(inside).tolist():
        if scores.tokens.roles[index] == Role.WORD and offsets[index][1]:
            previous, (start, end) = offsets[index - 1], offsets[index]
            begun = begins[index] and start > previous[1]
            if runs and runs[-1][-1] == index - 1 and not begun and "\n" not in text[previous[0] : end]:
                runs[-1].append(index)
            else:
                runs.append([index])
    for run in runs:
        words = [index for index in run[:_MOST_TOKENS] if any(map(str.isalnum, text[slice(*offsets[index])]))]
        if words:
            yield list(range(words[0], words[-1] + 1))
