"""A review as sentences that know their neighbours and the products that they name."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from comparand.catalog.names import Mention, NameFinder
from comparand.model.outputs import NameUse, Reading
from comparand.records import Quintuple, Review, Span
from comparand.text.language import HAN_SCRIPT, language_of
from comparand.text.markup import own_words
from comparand.text.masking import Entity, Question
from comparand.text.sentences import split_sentences

_UNREAD = Reading()


@dataclass(slots=True, eq=False)
class Sentence:
    """All offsets index `source`, the reviewer's own words in `field`. `mentions` are those of the passage around it.

    The last three attributes are the extractor's, and stay empty for a sentence that the gate held back.
    """

    field: str
    source: str
    product: str | None
    start: int
    end: int
    passage: tuple[int, int]
    mentions: list[Mention]
    reading: Reading = _UNREAD
    quintuples: Sequence[Quintuple] = ()
    likely: bool = False
    """Whether it may compare with some counterpart."""

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def own_mentions(self) -> list[Mention]:
        return [mention for mention in self.mentions if self.start <= mention.start < self.end]

    def uses_of(self, mention: Mention) -> set[NameUse]:
        """How the extractor tagged the words of a mention."""
        start, end = mention.start - self.start, mention.end - self.start
        return {use for name, use in self.reading.names if name.start < end and start < name.end}

    def rivals(self) -> dict[str, list[Span]]:
        """Where the sentence itself names each product other than the reviewed one."""
        found: dict[str, list[Span]] = {}
        for mention in self.own_mentions():
            if mention.product != self.product:
                found.setdefault(mention.product, []).append(Span.of(self.source, mention.start, mention.end))
        return found

    def masks(self, mentions: Sequence[Mention], rival: str | None, shift: int) -> list[tuple[int, int, Entity]]:
        """`mentions` as the masks of a question about `rival`, moved by `shift`."""
        entities = {rival: Entity.ASKED, self.product: Entity.CURRENT}
        return [(each.start + shift, each.end + shift, entities.get(each.product, Entity.THIRD)) for each in mentions]

    def question(self, rival: str | None) -> Question:
        first, last = self.passage
        masks = tuple(self.masks(self.mentions, rival, -first))
        return Question(self.source[first:last], (self.start - first, self.end - first), masks)


@dataclass(frozen=True, slots=True)
class ParsedReview:
    """What a judge is given. `review.product` is the canonical name."""

    review: Review
    language: str
    sentences: Sequence[Sentence]

    def rivals(self) -> list[str]:
        """The other products that it names, in order."""
        return list(dict.fromkeys(rival for sentence in self.sentences for rival in sentence.rivals()))

    def judged_in(self) -> str:
        """The language whose judge reads it: its own, or Chinese if it compares in a Chinese sentence.

        The model for Chinese reads Latin script too, whereas the English one has no Chinese characters.
        """
        comparing = (each for each in self.sentences if not each.text.isascii() and (each.likely or each.rivals()))
        chinese = any(language_of(each.text, self.language) == HAN_SCRIPT for each in comparing)
        return HAN_SCRIPT if chinese else self.language


def sentences_of(review: Review, finder: NameFinder) -> Iterator[Sentence]:
    for name, written in review.fields().items():
        text = own_words(written)
        mentions = finder.find(text, review.product)
        spans = _whole_names(split_sentences(text), mentions) if mentions else split_sentences(text)
        starts = [mention.start for mention in mentions]
        for index, (start, end) in enumerate(spans):
            first, last = spans[max(index - 1, 0)][0], spans[min(index + 1, len(spans) - 1)][1]
            near = mentions[bisect_left(starts, first) : bisect_left(starts, last)]
            yield Sentence(name, text, review.product, start, end, (first, last), near)


def _whole_names(spans: list[tuple[int, int]], mentions: list[Mention]) -> list[tuple[int, int]]:
    """Join the sentences that a split within a name ("Yahoo! Mail", "Dr. Martens") left apart."""
    within = {at for mention in mentions for at in range(mention.start + 1, mention.end)}
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        if joined and start in within:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
