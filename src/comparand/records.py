"""The values that flow through comparand, from a review to a verdict."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Preference(StrEnum):
    """How a quintuple's subject stands against its object."""

    BETTER = "BETTER"
    WORSE = "WORSE"
    EQUAL = "EQUAL"
    DIFFERENT = "DIFFERENT"


class Preferred(StrEnum):
    """Who wins, seen from the reviewed product."""

    CURRENT = "CURRENT"
    OTHER = "OTHER"
    NONE = "NONE"


class Against(StrEnum):
    """The kind of counterpart: a named rival, an earlier version or sibling, or unnamed competitors."""

    RIVAL = "rival"
    EARLIER = "earlier"
    OTHERS = "others"


class Switch(StrEnum):
    """`to`: the reviewer came from the counterpart. `from`: they left, or will leave, for it."""

    TO = "to"
    FROM = "from"


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a string, in code points: `source[start:end] == text`.

    An element with a gap covers the whole stretch, and `parts` lists its pieces as `(start, end)`.
    """

    text: str
    start: int
    end: int
    parts: tuple[tuple[int, int], ...] = ()

    @classmethod
    def of(cls, source: str, start: int, end: int, parts: tuple[tuple[int, int], ...] = ()) -> "Span":
        """The span of `source` from `start` to `end`."""
        return cls(source[start:end], start, end, parts)

    @property
    def words(self) -> str:
        """The text without what stands in its gap: "没有 好用" of "没有苹果好用"."""
        return " ".join(self.text[start - self.start : end - self.start] for start, end in self.parts) or self.text

    def moved(self, by: int) -> "Span":
        """The same words in a source that has `by` more characters before them."""
        parts = tuple((start + by, end + by) for start, end in self.parts)
        return Span(self.text, self.start + by, self.end + by, parts)


@dataclass(frozen=True, slots=True)
class Quintuple:
    """One comparison as a sentence words it."""

    subject: Span | None
    object: Span | None
    aspect: Span | None
    opinion: Span | None
    preference: Preference
    confidence: float = 1.0

    def moved(self, by: int) -> "Quintuple":
        """The same comparison in a source that has `by` more characters before it."""
        spans = (self.subject, self.object, self.aspect, self.opinion)
        subject, object_, aspect, opinion = (span and span.moved(by) for span in spans)
        return Quintuple(subject, object_, aspect, opinion, self.preference, self.confidence)


@dataclass(frozen=True, slots=True)
class Judgement:
    """Who wins in a masked sentence."""

    preferred: Preferred
    confidence: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    """One review. Its four parts are decoded but otherwise as written, so that spans index what the user has."""

    text: str = ""
    title: str = ""
    pros: str = ""
    cons: str = ""
    source: str | None = None
    row: int = 0
    review_id: str | None = None
    product: str | None = None
    date: datetime.date | None = None
    rating: float | None = None
    version: str | None = None
    language: str | None = None
    """The ISO 639-1 code that the export gives, if it has a language column."""
    categories: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The export's other columns that are categories, such as country or plan. Never a person's name or id."""

    def fields(self) -> dict[str, str]:
        """The parts that hold any text, by name, in reading order."""
        parts = {"title": self.title, "text": self.text, "pros": self.pros, "cons": self.cons}
        return {name: text for name, text in parts.items() if text.strip()}


class SkipReason(StrEnum):
    EMPTY = "empty"
    DUPLICATE = "duplicate"
    MALFORMED = "malformed"
    UNSUPPORTED_LANGUAGE = "unsupported_language"
    TOO_LONG = "too_long"


@dataclass(frozen=True, slots=True)
class Skipped:
    """A record that was read but is not analysed."""

    source: str | None
    row: int
    reason: SkipReason
    detail: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """One (sentence, counterpart, quintuple): a line of `comparisons.jsonl`. Its spans index the review's `field`."""

    source: str | None
    row: int
    review_id: str | None
    product: str | None
    date: datetime.date | None
    rating: float | None
    field: str
    sentence: Span
    subject: Span | None
    object: Span | None
    aspect: Span | None
    opinion: Span | None
    preference: Preference | None
    against: Against | None
    rival: str | None
    mention: Span | None
    preferred: Preferred | None
    explicit: bool
    topic: str | None
    switch: Switch | None
    confidence: float


@dataclass(frozen=True, slots=True)
class Reason:
    """Words that ground a verdict. `start` and `end` index the review's `field`, in code points."""

    field: str
    text: str
    start: int
    end: int
    topic: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """The one verdict of a review on a counterpart: a line of `verdicts.jsonl`."""

    source: str | None
    row: int
    product: str | None
    date: datetime.date | None
    rating: float | None
    against: Against
    rival: str | None
    preferred: Preferred
    switch: Switch | None
    confidence: float
    reasons: tuple[Reason, ...] = ()
    judge: str = "model"
    """Who decided: `model`, `llm`, or `user` for a correction."""
