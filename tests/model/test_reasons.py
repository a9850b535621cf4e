"""Reasons from made-up scores."""

import numpy as np
import pytest

from comparand import Against
from comparand.model.encoding import Tokens
from comparand.model.outputs import Thresholds
from comparand.model.reasons import ReviewScores, reasons_of


def reasons(chances, vector=(1.0, 0.0, 0.0)):
    """Those of a text of one-letter words with these chances, under three topics."""
    text = " ".join("abcdefgh"[: len(chances)])
    offsets = [(0, 0), *((2 * at, 2 * at + 1) for at in range(len(chances))), (0, 0)]
    logits = np.full((len(offsets), 6), -9.0)
    logits[1:-1, 0] = [np.log(chance / (1 - chance)) for chance in chances]
    tokens, vectors = Tokens([0] * len(offsets), [0] * len(offsets), offsets), np.tile(vector, (len(offsets), 1))
    scores = ReviewScores(text, tokens, None, None, logits, vectors, np.eye(3))
    return reasons_of(scores, Against.RIVAL, Thresholds(reason=0.45), ["price", "ads", "sound"])


def test_a_reason_needs_one_likely_word_and_takes_in_its_doubtful_neighbours():
    assert [each.span.text for each in reasons([0.1, 0.35, 0.9, 0.35, 0.1, 0.4, 0.4])] == ["b c d"]


@pytest.mark.parametrize(("vector", "topic"), [((1.0, 0.2, 0.2), "price"), ((1.0, 0.99, 0.99), None)])
def test_a_reason_between_topics_gets_none(vector, topic):
    assert [each.topic for each in reasons([0.9], vector)] == [topic]
