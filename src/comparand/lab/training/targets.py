"""Labelled examples to what the network is shown and what it should answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from comparand.corpora.examples import Example, VerdictLabel
from comparand.model.encoding import Tokens
from comparand.model.outputs import NameUse
from comparand.records import Against, Preference, Span
from comparand.text.masking import Entity, Question

TokenSpan = tuple[int, int]
Verdicts = dict[Against, VerdictLabel]
NO_COMPARISON = VerdictLabel(None)
_SUPERLATIVE = re.compile(r"\b(best|worst|greatest|favou?rite|most \w+)\b", re.I)
_STATED_SET = re.compile(r"\b(others?|than|market|range|among|compar\w+|competit\w+)\b", re.I)


@dataclass(slots=True)
class Opinion:
    """One opinion with all that it is said of."""

    preference: Preference
    gap: list[int]
    elements: tuple[set[TokenSpan], ...] = field(default_factory=lambda: (set(), set(), set()))


@dataclass(frozen=True, slots=True)
class Instance:
    """One input with its targets. A target that is None or absent adds no loss."""

    tokens: Tokens
    comparative: bool | None = None
    counterpart: bool | None = None
    opinions: dict[TokenSpan, Opinion] | None = None
    names: list[tuple[TokenSpan, NameUse]] | None = None
    verdicts: Verdicts = field(default_factory=dict)
    switches: bool = False
    """Whether the verdicts' switches were labelled."""
    explicit: bool | None = None
    reasons: dict[Against, list[tuple[TokenSpan, int]]] = field(default_factory=dict)
    """For each compared counterpart of a whole review, its reasons and their topics' classes (-1 for none)."""


def is_bare_superlative(example: Example) -> bool:
    """Sentence labels count "best app out there" as a comparison, and review labels do not. It is not trained on."""
    if example.whole or not (example.others and example.others.preferred):
        return False
    return bool(_SUPERLATIVE.search(example.sentence_text)) and not _STATED_SET.search(example.sentence_text)


def covering(tokens: Tokens, start: int, end: int) -> TokenSpan:
    """The first and last token of that stretch of the sentence."""
    inside = [index for index, (first, last) in enumerate(tokens.offsets) if first < end and start < last > first]
    return (inside[0], inside[-1]) if inside else (0, 0)


def sentence_instance(example: Example, tokens: Tokens) -> Instance:
    """The targets of the pass over an unmasked sentence, which `tokens` encode."""

    def at(start: int, end: int) -> TokenSpan:
        return covering(tokens, start - example.sentence[0], end - example.sentence[0])

    def placed(span: Span | None) -> TokenSpan:
        return at(span.start, span.end) if span else (0, 0)

    opinions: dict[TokenSpan, Opinion] = {}
    for quintuple in example.quintuples or ():
        parts = quintuple.opinion.parts if quintuple.opinion else ()
        gap = list(range(at(*parts[0])[1] + 1, at(*parts[-1])[0])) if parts else []
        opinion = opinions.setdefault(placed(quintuple.opinion), Opinion(quintuple.preference, gap))
        for spans, span in zip(opinion.elements, (quintuple.subject, quintuple.object, quintuple.aspect), strict=True):
            spans.add(placed(span))
    names = [(at(*mention), use) for mention, use in names_in(example)]
    return Instance(
        tokens,
        comparative=example.comparative,
        counterpart=bool(example.verdicts) if example.complete and not is_bare_superlative(example) else None,
        explicit=any(stated) if (stated := [v.explicit for v in example.verdicts if v.explicit is not None]) else None,
        opinions=None if example.quintuples is None else opinions,
        names=[(span, use) for span, use in names if span[0]] if example.complete else None,
    )


def names_in(example: Example) -> list[tuple[tuple[int, int], NameUse]]:
    """The product names of the passage, and their use."""
    names = [(mention, NameUse.OWN) for mention in example.current]
    for rival in example.rivals or ():
        use = NameUse.COMPARED if rival.verdict.preferred else NameUse.MENTIONED
        names += [(mention, use) for mention in rival.mentions if rival.name]
    return names


def questions_of(example: Example) -> Iterator[tuple[Question, Verdicts]]:
    """What `analyze` would ask: one question for each rival in the sentence, or one with no rival asked about."""
    start, end = example.sentence
    rivals = example.rivals or ()
    unnamed = {Against.EARLIER: example.earlier or NO_COMPARISON, Against.OTHERS: example.others or NO_COMPARISON}
    present = [rival for rival in rivals if any(start <= first < end for first, _ in rival.mentions)]
    asked_about: Sequence[object] = present or [None]
    for asked in asked_about:
        masks = [(*mention, Entity.CURRENT) for mention in example.current]
        verdicts = dict(unnamed) if example.complete else {}
        if is_bare_superlative(example):
            verdicts.pop(Against.OTHERS, None)
        for rival in rivals:
            masks += [(*mention, Entity.ASKED if rival is asked else Entity.THIRD) for mention in rival.mentions]
            if rival is asked:
                verdicts[Against.RIVAL] = rival.verdict
        if verdicts:
            yield Question(example.text, example.sentence, tuple(sorted(masks, key=lambda mask: mask[:2]))), verdicts
