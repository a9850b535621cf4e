"""Our own labelled JSON Lines, as docs/datasets.md describes it."""

import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field, StrictBool, StrictInt, model_validator

from comparand.corpora.examples import Example, Offsets, ReasonLabel, Rival, VerdictLabel
from comparand.corpora.lines import at_line, numbered_lines
from comparand.corpora.standoff import find_passage
from comparand.records import Preference, Preferred, Quintuple, Span, Switch
from comparand.validation import expecting, shown, validated

# A letter or digit of a script that puts spaces between words. In Chinese, a word may end anywhere.
_LETTER = r"[^\W_\u2e80-\U0003ffff]"


def _ordered(offsets: Offsets) -> Offsets:
    if not 0 <= offsets[0] < offsets[1]:
        raise ValueError("out of order")
    return offsets


_OFFSETS = "offsets [start, end] with 0 <= start < end"
_Offsets = Annotated[tuple[StrictInt, StrictInt], AfterValidator(_ordered), expecting(_OFFSETS)]
_Place = Annotated[str | _Offsets, expecting(f"a string, or {_OFFSETS}")]
_Pieces = Annotated[list[_Place], Field(min_length=1)]
_Element = Annotated[_Place | _Pieces, expecting(f"a string, {_OFFSETS}, or a list of those")]


class _Quintuple(BaseModel, extra="forbid"):
    subject: _Element | None = None
    object: _Element | None = None
    aspect: _Element | None = None
    opinion: _Element | None = None
    preference: Preference
    confidence: Any = None
    """Ignored, so that a quintuple may carry a model's score."""


class _Reason(BaseModel, extra="forbid"):
    place: _Place
    topic: str | None = None


class _Verdict(BaseModel, extra="forbid"):
    preferred: Preferred | None = None
    switch: Switch | None = None
    explicit: StrictBool | None = None
    reasons: list[_Reason] | None = None

    @model_validator(mode="after")
    def _decided(self) -> Self:
        if "preferred" not in self.model_fields_set and not (isinstance(self, _Rival) and self.name is False):
            raise ValueError('"preferred" is missing. Give CURRENT, OTHER or NONE, or null for no comparison.')
        return self


class _Rival(_Verdict):
    mentions: list[_Place]
    name: StrictBool | None = None


class _Line(BaseModel):
    text: str
    sentence: _Place | None = None
    whole: StrictBool | None = None
    quintuples: list[_Quintuple] | None = None
    aspects: list[_Place] | None = None
    current: list[_Place] | None = None
    rivals: list[_Rival] | None = None
    earlier: _Verdict | None = None
    others: _Verdict | None = None
    domain: str | None = None

    @model_validator(mode="after")
    def _labelled(self) -> Self:
        if not self.text.strip():
            raise ValueError('"text" is empty.')
        if self.quintuples is None and self.rivals is None:
            raise ValueError('the line has neither "quintuples" nor "rivals". Give [] for a sentence that has none.')
        if self.rivals is None and (self.earlier or self.others):
            raise ValueError('a line with "earlier" or "others" needs "rivals" too. Give [] if it names none.')
        return self


class _Pointer(BaseModel):
    """What a stand-off line has in place of `text`."""

    file: str
    row: StrictInt
    field: Annotated[str | Annotated[list[str], Field(min_length=1)], expecting("a column's name, or a list of them")]
    passage: _Offsets | None = None
    sha256: str


def read_json_lines(path: Path, data: Path | None = None) -> list[Example]:
    """The file's examples. `data` locates the review files of stand-off lines."""
    examples = []
    for number, line in numbered_lines(path):
        if line.strip():
            with at_line(path, number):
                examples.append(_example(_record(line), data))
    return examples


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg} at column {error.colno}.") from error
    if not isinstance(record, dict):
        raise ValueError(f"expected one JSON object a line, got {line[:60]!r}.")
    return record


def _example(record: dict[str, Any], data: Path | None) -> Example:
    if "file" in record and "text" not in record:
        record["text"] = _pointed_at(validated(_Pointer, record), data)
    record["domain"] = record.get("domain") or record.get("file")
    line = validated(_Line, record)
    text = line.text
    sentence = (0, len(text)) if line.sentence is None else _located(line.sentence, text, (0, len(text)))
    quintuples = rivals = aspects = None
    if line.quintuples is not None:
        quintuples = tuple(_quintuple(quintuple, text, sentence) for quintuple in line.quintuples)
    if line.rivals is not None:
        rivals = tuple(_rival(rival, text, sentence) for rival in line.rivals)
    if line.aspects is not None:
        aspects = tuple(_located(place, text, sentence) for place in line.aspects)
    return Example(
        text,
        sentence,
        quintuples=quintuples,
        comparative=None if quintuples is None else bool(quintuples),
        current=_mentions(line.current or [], text, sentence),
        rivals=rivals,
        earlier=_verdict(line.earlier, text) if line.earlier else None,
        others=_verdict(line.others, text) if line.others else None,
        complete=rivals is not None,
        domain=line.domain or "",
        aspects=aspects,
        whole=bool(line.whole),
    )


def _pointed_at(pointer: _Pointer, data: Path | None) -> str:
    fields = [pointer.field] if isinstance(pointer.field, str) else pointer.field
    return find_passage(
        data, file=pointer.file, row=pointer.row, fields=fields, passage=pointer.passage, sha256=pointer.sha256
    )


def _quintuple(label: _Quintuple, text: str, sentence: Offsets) -> Quintuple:
    subject, object_, aspect, opinion = (
        None if element is None else _span(element, text, sentence)
        for element in (label.subject, label.object, label.aspect, label.opinion)
    )
    if not (subject or object_ or aspect or opinion):
        raise ValueError("a quintuple has no subject, object, aspect or opinion.")
    return Quintuple(subject, object_, aspect, opinion, label.preference)


def _span(element: _Element, text: str, sentence: Offsets) -> Span:
    parts: list[Offsets] = []
    for piece in element if isinstance(element, list) else [element]:
        after = parts[-1][1] if parts and isinstance(piece, str) else sentence[0]
        parts.append(_located(piece, text, (after, sentence[1])))
    if any(before[1] > following[0] for before, following in pairwise(parts)):
        raise ValueError(f"the pieces {shown(element)} overlap or are out of order.")
    return Span.of(text, parts[0][0], parts[-1][1], tuple(parts) if len(parts) > 1 else ())


def _rival(label: _Rival, text: str, sentence: Offsets) -> Rival:
    if not label.mentions:
        raise ValueError('a rival has no "mentions". Unnamed counterparts go under "earlier" or "others".')
    mentions = _mentions(label.mentions, text, sentence)
    if label.name is False:
        return Rival(mentions, VerdictLabel(None), name=False)
    return Rival(mentions, _verdict(label, text))


def _verdict(label: _Verdict, text: str) -> VerdictLabel:
    reasons = tuple(
        ReasonLabel(_located(reason.place, text, (0, len(text))), reason.topic or None)
        for reason in label.reasons or ()
    )
    return VerdictLabel(label.preferred, label.switch, label.explicit, None if label.reasons is None else reasons)


def _mentions(places: list[_Place], text: str, sentence: Offsets) -> tuple[Offsets, ...]:
    """A mention may be anywhere in the passage; one given as a string is looked for in the sentence first."""
    found = {
        (isinstance(place, str) and _find(place, text, sentence)) or _located(place, text, (0, len(text)))
        for place in places
    }
    return tuple(sorted(found))


def _located(place: _Place, text: str, within: Offsets) -> Offsets:
    if isinstance(place, str):
        if found := _find(place, text, within):
            return found
        raise ValueError(f"{shown(place)} does not occur, as whole words, in {shown(text[slice(*within)])}.")
    if place[0] < within[0] or place[1] > within[1]:
        raise ValueError(f"{shown(place)} is not within {list(within)}. Offsets count code points of the whole text.")
    return place


def _find(words: str, text: str, within: Offsets) -> Offsets | None:
    if not words.strip():
        return None
    edge = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    match = re.compile(edge + re.escape(words) + edge).search(text, *within)
    return match.span() if match else None
