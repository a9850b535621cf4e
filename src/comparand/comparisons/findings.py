"""All that the analysis of one review gives."""

from dataclasses import dataclass

from comparand.records import Comparison, Review, Vote


@dataclass(frozen=True, slots=True)
class Finding:
    """`review.product` is the canonical name. `unlisted` are compared names that the catalog lacks, as written."""

    review: Review
    comparisons: tuple[Comparison, ...] = ()
    votes: tuple[Vote, ...] = ()
    unlisted: tuple[str, ...] = ()
