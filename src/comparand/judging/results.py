"""All that the analysis of one review gives."""

from dataclasses import dataclass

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
