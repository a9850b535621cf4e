"""A review's votes, each with the topics that it gives as its reasons."""

import zlib
from collections import defaultdict
from dataclasses import dataclass

from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder
from comparand.judging.results import JudgedReview
from comparand.judging.votes import votes_of
from comparand.records import Against, Comparison, Preferred, Review, Span, Verdict
from comparand.summary.tally import LONGEST_LABEL
from comparand.text.redaction import redacted_part
from comparand.topics.matching import TopicFinder, without_names

# Where a stated aspect goes that belongs to no topic.
OTHER_ASPECTS = "other aspects"


@dataclass(frozen=True, slots=True)
class Ballot:
    """A vote, its lines, the winner on each topic that they state, and each (topic, the reviewer's words for it)."""

    vote: Verdict
    lines: list[Comparison]
    topics: dict[str, Preferred]
    words: list[tuple[str, str]]

    @property
    def competitive(self) -> bool:
        """Whether it is on a competitor, named or not, rather than on an earlier version."""
        return self.vote.against is not Against.EARLIER


@dataclass(frozen=True, slots=True)
class Reading:
    """A review with its ballots.

    `context` has the `(field, start, end)` of each topic that the review touches, if one of its votes on a competitor
    states no reason. `lot` is a fixed, arbitrary number by which samples are drawn.
    """

    review: Review
    ballots: list[Ballot]
    context: dict[str, tuple[str, int, int]]
    lot: int


class BallotReader:
    def __init__(self, catalog: Catalog) -> None:
        self._topics, self._names = TopicFinder(catalog), NameFinder(catalog)

    def read(self, finding: JudgedReview) -> Reading:
        review = finding.review
        ballots = [self._ballot(finding, vote) for vote in finding.verdicts]
        unexplained = any(ballot.competitive and not ballot.topics for ballot in ballots)
        lot = zlib.crc32(f"{review.row}{review.title}{review.text[:200]}".encode(errors="replace"))
        return Reading(review, ballots, self._context(review) if unexplained else {}, lot)

    def _ballot(self, finding: JudgedReview, vote: Verdict) -> Ballot:
        lines = [line for line in finding.comparisons if (line.against, line.rival) == (vote.against, vote.rival)]
        by_topic: defaultdict[str, list[Comparison]] = defaultdict(list)
        words = []
        for line in lines:
            topic = self._topics.topic_of_comparison(line) or (OTHER_ASPECTS if line.aspect else None)
            if topic and (span := line.aspect or line.opinion):
                by_topic[topic].append(line)
                words.append((topic, wording(finding.review, line.field, span).lower()))
        winners = {
            topic: vote.preferred if len(stating) == len(lines) else votes_of(stating)[0].preferred
            for topic, stating in by_topic.items()
        }
        return Ballot(vote, lines, winners, list(dict.fromkeys(words)))

    def _context(self, review: Review) -> dict[str, tuple[str, int, int]]:
        context: dict[str, tuple[str, int, int]] = {}
        for field, text in review.fields().items():
            for topic, (start, end) in self._topics.find(without_names(text, self._names)).items():
                context.setdefault(topic, (field, start, end))
        return context


def wording(review: Review, field: str, span: Span) -> str:
    """A span's words, fit to show: short, and masked even where they are only a piece of an address."""
    masked = redacted_part(getattr(review, field), span.start, span.end)
    return " ".join(Span(masked, span.start, span.end, span.parts).words.split())[:LONGEST_LABEL]
