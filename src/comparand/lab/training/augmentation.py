"""Variants of labelled examples: other names and aspects, swapped sides, and text as people type it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from comparand.corpora.examples import Example, VerdictLabel
from comparand.lab.training.targets import Verdicts, names_in
from comparand.records import Against, Preferred, Quintuple, Span, Switch
from comparand.text.masking import Entity, Question

Stretch = tuple[int, int]
Edits = dict[Stretch, str]

_TOKENISER_SPACE = re.compile(r" (?=[.,!?;:%)](?: |$)|n't\b|'(?:s|m|d|re|ve|ll)\b)|(?<=[($]) ")
_PUNCTUATION = re.compile(r"[.,!?，。！]+(?!\d)")
_LONG_WORD = re.compile("[a-z]{5,}")
_MIRRORED = {Entity.CURRENT: Entity.ASKED, Entity.ASKED: Entity.CURRENT}
_OTHER_WINNER: dict[Preferred | None, Preferred] = {
    Preferred.CURRENT: Preferred.OTHER,
    Preferred.OTHER: Preferred.CURRENT,
}
_OTHER_WAY: dict[Switch | None, Switch] = {Switch.TO: Switch.FROM, Switch.FROM: Switch.TO}


class Augmenter:
    """Draws variants. `strength` is the share of sentences that get each kind of swap; 0 turns everything off."""

    def __init__(self, examples: Iterable[Example], strength: float) -> None:
        self._strength = strength
        pools: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for example in examples:
            for kind, stretches in _swappable(example).items():
                pools[kind].update(dict.fromkeys(example.text[start:end] for start, end in stretches))
        self._pools = {kind: list(texts) for kind, texts in pools.items()}

    def swapped(self, example: Example, random: Random) -> Example:
        """The same comparison about other products and aspects."""
        for kind in ("name", "entity", "aspect"):
            if random.random() < self._strength:
                texts = {stretch: example.text[slice(*stretch)].lower() for stretch in _swappable(example)[kind]}
                drawn = {text: random.choice(self._pools[kind]) for text in dict.fromkeys(texts.values())}
                example = rewritten(example, {stretch: drawn[text] for stretch, text in texts.items()})
        return example

    def retyped(self, example: Example, random: Random) -> Example:
        """Without a tokeniser's spaces ("did n't ."), or in lower case, or without punctuation, or with a typo."""
        if random.random() < self._strength:
            example = rewritten(example, {match.span(): "" for match in _TOKENISER_SPACE.finditer(example.text)})
        if random.random() < self._strength / 3 and len(example.text.lower()) == len(example.text):
            example = replace(example, text=example.text.lower())
        if random.random() < self._strength / 4:
            example = rewritten(example, {match.span(): " " for match in _PUNCTUATION.finditer(example.text)})
        if random.random() < self._strength / 4 and (words := list(_LONG_WORD.finditer(example.text))):
            word = random.choice(words)
            at = random.randrange(word.start() + 1, word.end() - 2)
            pair = example.text[at : at + 2]
            example = rewritten(example, {(at, at + 2): random.choice([pair[::-1], pair[0], pair + pair[1]])})
        return example

    def reframed(self, question: Question, verdicts: Verdicts, random: Random) -> tuple[Question, Verdicts]:
        """Without neighbours, or seen from the rival's side, or with names that a catalog might lack unmasked."""
        inside = {entity for _, entity in question.pieces(*question.sentence)}
        unnamed = any(verdict.preferred for against, verdict in verdicts.items() if against is not Against.RIVAL)
        if inside == {None, *_MIRRORED} and not unnamed and random.random() < self._strength * 0.6:
            return mirrored(alone(question), verdicts)
        if random.random() < self._strength * 0.7:
            question = alone(question)
        unmasked = [entity for entity in (Entity.CURRENT, Entity.THIRD) if random.random() < self._strength / 4]
        if len(verdicts) > 1 and random.random() < self._strength / 8:
            unmasked.append(Entity.ASKED)
            verdicts = {against: verdict for against, verdict in verdicts.items() if against is not Against.RIVAL}
        return replace(question, masks=tuple(mask for mask in question.masks if mask[2] not in unmasked)), verdicts


def mirrored(question: Question, verdicts: Verdicts) -> tuple[Question, Verdicts]:
    """The same words as a review of the rival."""
    verdict = verdicts[Against.RIVAL]
    preferred = _OTHER_WINNER.get(verdict.preferred, verdict.preferred)
    flipped = replace(verdict, preferred=preferred, switch=_OTHER_WAY.get(verdict.switch))
    masks = tuple((start, end, _MIRRORED[entity]) for start, end, entity in question.masks)
    return replace(question, masks=masks), {**verdicts, Against.RIVAL: flipped}


def alone(question: Question) -> Question:
    """Without the neighbouring sentences."""
    start, end = question.sentence
    masks = [(first - start, last - start, entity) for first, last, entity in question.masks if start <= first < end]
    return Question(question.text[start:end], (0, end - start), tuple(masks))


def _swappable(example: Example) -> dict[str, list[Stretch]]:
    quintuples = example.quintuples or ()
    sides = [span for each in quintuples for span in (each.subject, each.object) if span]
    aspects = [each.aspect for each in quintuples if each.aspect and not each.aspect.parts]
    # Where names are not labelled, a side with a digit or an inner capital is taken for one.
    named = [span for span in sides if not example.complete and re.search(r"\d|.[A-Z]", span.text) and not span.parts]
    return {
        "name": [mention for mention, _ in names_in(example)] if example.complete else [],
        "entity": [(span.start, span.end) for span in named],
        "aspect": [(span.start, span.end) for span in aspects],
    }


def rewritten(example: Example, edits: Edits) -> Example:
    """Replace stretches of the text and move every label along. An edit that a label begins or ends in is left out."""
    spans = [span for each in example.quintuples or () for span in _spans(each) if span]
    labelled = [example.sentence, *example.current, *(at for rival in example.rivals or () for at in rival.mentions)]
    labelled += [at for span in spans for at in span.parts or [(span.start, span.end)]]
    labelled += [reason.place for verdict in example.verdicts for reason in verdict.reasons or ()]
    safe: list[tuple[int, int, str]] = []
    for (start, end), text in sorted(edits.items()):
        if not any(start < edge < end for at in labelled for edge in at) and (not safe or safe[-1][1] <= start):
            safe.append((start, end, text))
    if not safe:
        return example
    text = example.text
    for start, end, replacement in reversed(safe):
        text = text[:start] + replacement + text[end:]

    def moved(stretch: Stretch) -> Stretch:
        first, last = (at + sum(len(new) - (end - start) for start, end, new in safe if end <= at) for at in stretch)
        return first, last

    def all_moved(stretches: Sequence[Stretch]) -> tuple[Stretch, ...]:
        return tuple(map(moved, stretches))

    def quintuple(old: Quintuple) -> Quintuple:
        new = (span and Span.of(text, *moved((span.start, span.end)), all_moved(span.parts)) for span in _spans(old))
        subject, object_, aspect, opinion = new
        return Quintuple(subject, object_, aspect, opinion, old.preference)

    def verdict(old: VerdictLabel) -> VerdictLabel:
        return replace(old, reasons=old.reasons and tuple(replace(r, place=moved(r.place)) for r in old.reasons))

    rivals = (replace(r, mentions=all_moved(r.mentions), verdict=verdict(r.verdict)) for r in example.rivals or ())
    return replace(
        example,
        text=text,
        sentence=moved(example.sentence),
        quintuples=example.quintuples and tuple(map(quintuple, example.quintuples)),
        current=all_moved(example.current),
        rivals=example.rivals and tuple(rivals),
        earlier=example.earlier and verdict(example.earlier),
        others=example.others and verdict(example.others),
    )


def _spans(quintuple: Quintuple) -> tuple[Span | None, ...]:
    return quintuple.subject, quintuple.object, quintuple.aspect, quintuple.opinion
