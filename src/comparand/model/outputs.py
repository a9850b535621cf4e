"""What the network's outputs mean, and the thresholds that turn them into answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from comparand.records import Against, Preference, Preferred, Quintuple, Span, Switch

# The order of the classes in the network's outputs. A model folder's format version covers it.
PREFERENCES = tuple(Preference)
COUNTERPARTS = tuple(Against)
WINNERS = (*Preferred, None)
SWITCHES = (None, *Switch)
# One counterpart's row of the `verdicts` output.
WINNER_COLUMNS, SWITCH_COLUMNS, EXPLICIT_COLUMN, VERDICT_WIDTH = slice(0, 4), slice(4, 7), 7, 8
# A topic's logit is this times the cosine of a reason's vector and the topic's.
TOPIC_SCALE = 12.0


class NameUse(IntEnum):
    """How a sentence uses a product name. The `names` output has these columns, then one for "starts a name"."""

    NO_NAME = 0
    OWN = 1
    COMPARED = 2
    MENTIONED = 3


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Tuned on dev when a model is exported."""

    sentence: float = 0.5
    """From this probability a sentence is comparative, and has at least its best quintuple."""
    quintuple: float = 0.2
    """The confidence that each further quintuple needs."""
    counterpart: float = 0.03
    """From this probability of any verdict, a sentence with no known rival is asked about unnamed ones."""
    rival: float = 0.5
    earlier: float = 0.5
    others: float = 0.5
    temperature: float = 1.0
    """Divides the verdict logits, which calibrates `confidence`."""
    gate: float = 0.0
    aspect: float = 0.3
    """The probability that an aspect outside a quintuple needs."""
    review_temperature: float = 1.0
    """As `temperature`, for verdicts on whole reviews."""
    reason: float = 0.4
    """The probability that a reason's likeliest token needs."""
    topic: float = 0.5
    """The probability that a reason's learned topic needs: under it, the topic is wrong more often than right.
    The other reasons are grouped by their vectors."""


@dataclass(frozen=True, slots=True)
class Reading:
    """What one pass over a sentence gives. Its spans index the sentence, and its quintuples come best first."""

    comparative: float = 0.0
    counterpart: float = 0.0
    candidates: tuple[Quintuple, ...] = ()
    names: tuple[tuple[Span, NameUse], ...] = ()
    aspects: tuple[tuple[Span, float], ...] = ()
    """The features that a verdict would be about, each with its probability."""
    explicit: bool = False
    """Whether it refers to both sides. Only a model that judges whole reviews says so here."""

    def quintuples(self, thresholds: Thresholds) -> list[Quintuple]:
        """The candidates that pass, in reading order."""
        if self.comparative < thresholds.sentence:
            return []
        rest = [q for q in self.candidates[1:] if q.confidence >= thresholds.quintuple]
        return sorted([*self.candidates[:1], *rest], key=_position)


def _position(quintuple: Quintuple) -> list[int]:
    spans = (quintuple.opinion, quintuple.subject, quintuple.object, quintuple.aspect)
    return [span.start if span else -1 for span in spans]


@dataclass(frozen=True, slots=True)
class FoundReason:
    """A reason within a question's text. Reasons of like meaning have a high cosine similarity."""

    span: Span
    topic: str | None
    vector: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Decision:
    """The verdict on one counterpart, with the probability that it is both a comparison and rightly decided."""

    preferred: Preferred
    switch: Switch | None
    explicit: bool
    confidence: float
    reasons: tuple[FoundReason, ...] = ()
    attention: tuple[tuple[int, float], ...] = ()
    """The offsets of the tokens that a verdict on a whole review drew on most, with their weights."""


Decisions = Mapping[Against, Decision]
