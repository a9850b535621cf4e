"""What stage 1 finds in a sentence, and its form as tags."""

from collections.abc import Iterable, Sequence

from comparand.corpora.examples import Example, Offsets
from comparand.evaluation.scoring import gold_quintuples
from comparand.records import Quintuple

Elements = tuple[list[Offsets], ...]
"""The subjects, objects, aspects and opinions."""
Candidate = tuple[Offsets | None, ...]

ROLES = ("subject", "object", "aspect", "opinion")
TAGS = "OBI"


def candidate_of(quintuple: Quintuple) -> Candidate:
    spans = (quintuple.subject, quintuple.object, quintuple.aspect, quintuple.opinion)
    return tuple((span.start, span.end) if span else None for span in spans)


def gold_elements(example: Example) -> Elements:
    candidates = [candidate_of(quintuple) for quintuple in gold_quintuples(example)]
    return tuple(sorted({at for candidate in candidates if (at := candidate[role])}) for role in range(len(ROLES)))


def tags_of(tokens: Sequence[Offsets], spans: Iterable[Offsets]) -> list[str]:
    tags = ["O"] * len(tokens)
    for start, end in spans:
        inside = [index for index, (first, last) in enumerate(tokens) if first < end and start < last > first]
        for index in inside:
            tags[index] = "B" if index == inside[0] else "I"
    return tags


def spans_of(tokens: Sequence[Offsets], tags: Sequence[str]) -> list[Offsets]:
    spans: list[Offsets] = []
    before = "O"
    for (start, end), tag in zip(tokens, tags, strict=True):
        if tag != "O" and start < end:
            spans.append((spans.pop()[0] if tag == "I" and before != "O" else start, end))
        before = tag if start < end else "O"
    return spans
