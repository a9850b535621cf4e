"""All that the analysis of one review gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from comparand.records import Comparison, Review, Verdict


@dataclass(frozen=True, slots=True)
class JudgedReview:
    """`review.product` is the canonical name. `unlisted` are compared names that the catalog lacks, as written."""

    review: Review
    comparisons: tuple[Comparison, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    unlisted: tuple[str, ...] = ()
    language: str = "en"
    """The language that the review was read in."""
    vectors: Mapping[str, tuple[float, ...]] = field(default_factory=dict, hash=False)
    """A vector for the text of each reason, by which topics are grouped."""
    likelihood: float = 0.0
    """The highest probability that one of its sentences has a counterpart, whether or not it got a verdict."""
