"""Our own labelled JSON Lines, as docs/datasets.md describes it."""

import json
import re
from enum import StrEnum
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from comparand.corpora.examples import Example, Offsets, ReasonLabel, Rival, VerdictLabel
from comparand.corpora.lines import at_line, numbered_lines
from comparand.corpora.standoff import find_passage
from comparand.records import Preference, Preferred, Quintuple, Span, Switch

_T = TypeVar("_T")
_Choice = TypeVar("_Choice", bound=StrEnum)

_ELEMENTS = ("subject", "object", "aspect", "opinion")
_VERDICT_KEYS = ("preferred", "switch", "explicit", "reasons")
_KINDS = {str: "a string", int: "a whole number", bool: "true or false", list: "a list"}
# A letter or digit of a script that puts spaces between words. In Chinese, a word may end anywhere.
_LETTER = r"[^\W_\u2e80-\U0003ffff]"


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
    text = _text(record, data)
    whole = (0, len(text))
    sentence = whole if record.get("sentence") is None else _stretch(record["sentence"], text, whole)
    quintuples = rivals = aspects = None
    if record.get("quintuples") is not None:
        quintuples = tuple(_quintuple(each, text, sentence) for each in _get(record, "quintuples", list))
    if record.get("rivals") is not None:
        rivals = tuple(_rival(each, text, sentence) for each in _get(record, "rivals", list))
    if record.get("aspects") is not None:
        aspects = tuple(_stretch(each, text, sentence) for each in _get(record, "aspects", list))
    if quintuples is None and rivals is None:
        raise ValueError('the line has neither "quintuples" nor "rivals". Give [] for a sentence that has none.')
    earlier, others = (
        None if record.get(key) is None else _verdict(_object(record[key], f'"{key}"', _VERDICT_KEYS), text)
        for key in ("earlier", "others")
    )
    if rivals is None and (earlier or others):
        raise ValueError('a line with "earlier" or "others" needs "rivals" too. Give [] if it names none.')
    return Example(
        text,
        sentence,
        quintuples=quintuples,
        comparative=None if quintuples is None else bool(quintuples),
        current=_mentions(_get(record, "current", list, []), text, sentence),
        rivals=rivals,
        earlier=earlier,
        others=others,
        complete=rivals is not None,
        domain=_get(record, "domain", str, "") or _get(record, "file", str, ""),
        aspects=aspects,
        whole=_get(record, "whole", bool, False),
    )


def _text(record: dict[str, Any], data: Path | None) -> str:
    if "text" in record or "file" not in record:
        text = _get(record, "text", str)
        if not text.strip():
            raise ValueError('"text" is empty.')
        return text
    return find_passage(
        data,
        file=_get(record, "file", str),
        row=_get(record, "row", int),
        fields=record["field"] if isinstance(record.get("field"), list) else [_get(record, "field", str)],
        passage=None if record.get("passage") is None else _pair(record["passage"]),
        sha256=_get(record, "sha256", str),
    )


def _quintuple(value: object, text: str, sentence: Offsets) -> Quintuple:
    record = _object(value, "a quintuple", (*_ELEMENTS, "preference", "confidence"))
    subject, object_, aspect, opinion = (_element(record.get(key), text, sentence) for key in _ELEMENTS)
    if not (subject or object_ or aspect or opinion):
        raise ValueError("a quintuple has no subject, object, aspect or opinion.")
    return Quintuple(subject, object_, aspect, opinion, _choice(record, "preference", Preference))


def _element(value: object, text: str, sentence: Offsets) -> Span | None:
    if value is None:
        return None
    if not isinstance(value, list) or not value or isinstance(value[0], int):
        return Span.of(text, *_stretch(value, text, sentence))
    parts: list[Offsets] = []
    for piece in value:
        after = parts[-1][1] if parts and isinstance(piece, str) else sentence[0]
        parts.append(_stretch(piece, text, (after, sentence[1])))
    if any(before[1] > following[0] for before, following in pairwise(parts)):
        raise ValueError(f"the pieces {_shown(value)} overlap or are out of order.")
    return Span.of(text, parts[0][0], parts[-1][1], tuple(parts) if len(parts) > 1 else ())


def _rival(value: object, text: str, sentence: Offsets) -> Rival:
    record = _object(value, "a rival", ("mentions", "name", *_VERDICT_KEYS))
    mentions = _mentions(_get(record, "mentions", list), text, sentence)
    if not mentions:
        raise ValueError('a rival has no "mentions". Unnamed counterparts go under "earlier" or "others".')
    if not _get(record, "name", bool, True):
        return Rival(mentions, VerdictLabel(None), name=False)
    return Rival(mentions, _verdict(record, text))


def _verdict(record: dict[str, Any], text: str) -> VerdictLabel:
    if "preferred" not in record:
        raise ValueError('"preferred" is missing. Give CURRENT, OTHER or NONE, or null for no comparison.')
    return VerdictLabel(
        None if record["preferred"] is None else _choice(record, "preferred", Preferred),
        None if record.get("switch") is None else _choice(record, "switch", Switch),
        None if record.get("explicit") is None else _get(record, "explicit", bool),
        None if record.get("reasons") is None else tuple(_reason(each, text) for each in _get(record, "reasons", list)),
    )


def _reason(value: object, text: str) -> ReasonLabel:
    record = _object(value, "a reason", ("place", "topic"))
    return ReasonLabel(_stretch(record.get("place"), text, (0, len(text))), _get(record, "topic", str, "") or None)


def _mentions(values: list[Any], text: str, sentence: Offsets) -> tuple[Offsets, ...]:
    """A mention may stand anywhere in the passage; one given as a string is sought in the sentence first."""
    found = {
        (isinstance(value, str) and _find(value, text, sentence)) or _stretch(value, text, (0, len(text)))
        for value in values
    }
    return tuple(sorted(found))


def _stretch(value: object, text: str, within: Offsets) -> Offsets:
    if isinstance(value, str):
        if found := _find(value, text, within):
            return found
        raise ValueError(f"{_shown(value)} does not stand, as whole words, in {_shown(text[slice(*within)])}.")
    start, end = _pair(value)
    if start < within[0] or end > within[1]:
        raise ValueError(f"{_shown(value)} is not within {list(within)}. Offsets count code points of the whole text.")
    return start, end


def _find(words: str, text: str, within: Offsets) -> Offsets | None:
    if not words.strip():
        return None
    edge = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    match = re.compile(edge + re.escape(words) + edge).search(text, *within)
    return match.span() if match else None


def _pair(value: object) -> Offsets:
    match value:
        case [int(start), int(end)] if 0 <= start < end:
            return start, end
    raise ValueError(f"expected offsets [start, end] with 0 <= start < end, got {_shown(value)}.")


def _object(value: object, what: str, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object, got {_shown(value)}.")
    if unknown := sorted(value.keys() - keys):
        raise ValueError(f"{what} has the unknown key {_shown(unknown[0])}; expected {', '.join(keys)}.")
    return value


def _get(record: dict[str, Any], key: str, kind: type[_T], default: _T | None = None) -> _T:
    value = default if record.get(key) is None else record[key]
    if value is None:
        raise ValueError(f'"{key}" is missing.')
    if not isinstance(value, kind):
        raise ValueError(f'"{key}" must be {_KINDS[kind]}, got {_shown(value)}.')
    return value


def _choice(record: dict[str, Any], key: str, choices: type[_Choice]) -> _Choice:
    if record.get(key) not in list(choices):
        raise ValueError(f'"{key}" is {_shown(record.get(key))}; expected one of {", ".join(choices)}.')
    return choices(record[key])


def _shown(value: object) -> str:
    shown = json.dumps(value, ensure_ascii=False)
    return shown if len(shown) <= 80 else f"{shown[:79]}…"
