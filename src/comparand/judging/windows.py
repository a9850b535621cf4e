"""The text that the judge reads: a whole review or, of a long one, the sentences around its comparisons."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from comparand.judging.sentences import Sentence
from comparand.records import Reason, Span
from comparand.text.masking import Entity, Question

# In UTF-8 bytes, which track tokens across scripts better than characters do.
WINDOW = 1500
_HEADINGS = {"pros": "Pros: ", "cons": "Cons: "}
# What follows a sentence before the next, such as emoji, is kept up to this many characters.
_LONGEST_TAIL = 40


@dataclass(frozen=True, slots=True)
class Window:
    """A question on some of a review's sentences. `starts` says where each begins in the question's text."""

    question: Question
    sentences: Sequence[Sentence]
    starts: Sequence[int]

    def sentence_at(self, offset: int) -> Sentence:
        return self.sentences[self._index(offset)]

    def reason(self, span: Span, topic: str | None) -> Reason | None:
        """`span` at its place in the review, cut to the sentence that it ends in; None if it is in a heading."""
        index = self._index(span.end - 1)
        sentence, shift = self.sentences[index], self.sentences[index].start - self.starts[index]
        start, end = max(span.start + shift, sentence.start), min(span.end + shift, sentence.end)
        return Reason(sentence.field, sentence.source[start:end], start, end, topic) if start < end else None

    def _index(self, offset: int) -> int:
        return max(bisect_right(self.starts, offset) - 1, 0)


def windows(sentences: Sequence[Sentence], rival: str | None) -> Iterator[Window]:
    """The questions about `rival`, or with None about unnamed counterparts. Nearly every review needs only one."""
    sizes = [len(sentence.text.encode(errors="replace")) + 1 for sentence in sentences]
    anchors = [i for i, each in enumerate(sentences) if (rival in each.rivals() if rival else each.likely)]
    fits = sum(sizes) <= WINDOW
    while anchors:
        # Half of a window is left for context.
        taken = anchors if fits else _fitting(anchors, sizes, WINDOW // 2)
        anchors = anchors[len(taken) :]
        # The title and the last sentence often hold the verdict.
        near = sorted(range(len(sizes)), key=lambda i: 0.5 if i in (0, len(sizes) - 1) else _gap(i, taken))
        chosen = _fitting(list(dict.fromkeys([*taken, *near])), sizes, WINDOW)
        yield _window(sentences, sorted(chosen), rival)


def _gap(index: int, anchors: Sequence[int]) -> int:
    return min(abs(index - anchor) for anchor in anchors)


def _fitting(indices: list[int], sizes: Sequence[int], room: int) -> list[int]:
    """As many of the first `indices` as fit, and at least one."""
    for count, index in enumerate(indices):
        room -= sizes[index]
        if room < 0:
            return indices[: max(count, 1)]
    return indices


def _window(sentences: Sequence[Sentence], chosen: Sequence[int], rival: str | None) -> Window:
    text, field = "", ""
    starts: list[int] = []
    masks: list[tuple[int, int, Entity]] = []
    for index in chosen:
        sentence = sentences[index]
        if sentence.field != field:
            field = sentence.field
            text = text.rstrip() + "\n" * bool(text) + _HEADINGS.get(field, "")
        starts.append(len(text))
        masks += sentence.masks(sentence.own_mentions(), rival, len(text) - sentence.start)
        following = next((each.start for each in sentences[index + 1 : index + 2] if each.field == field), None)
        tail = sentence.source[sentence.end : following]
        text += sentence.text + (tail if len(tail) <= _LONGEST_TAIL else "\n")
    text = text.rstrip()
    question = Question(text, (0, len(text)), tuple(masks), whole=True)
    return Window(question, [sentences[index] for index in chosen], starts)
