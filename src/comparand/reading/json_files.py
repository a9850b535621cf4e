"""JSON and JSON Lines: lists of reviews, bare or within an API's response."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any

import ijson

from comparand.reading.options import ReadOptions
from comparand.reading.refusals import MAX_DEPTH, UnusableError, cut_short, listed, too_deep
from comparand.reading.streams import RecordLimit, TextFile
from comparand.reading.tables import HEAD_RECORDS, Malformed, Record, Stats, Table
from comparand.reading.trees import Routes, find_routes, onward, product_of, records_at, tree_table

_REMARK = re.compile(r"\s*(?:```|//|#)[^\r\n]*+")  # a comment, or the fence of a pasted block
_BEFORE = re.compile(rf"(?:{_REMARK.pattern}){{0,20}}+\s*(?:[\w$.]{{1,80}}\(\s*(?=[{{\[]))?")  # or a JSONP call
_START = re.compile(_BEFORE.pattern + r"""(?:(?:\[\s*)*+\{\s*["'}]|(?:\[\s*)++(?:\]\s*$|"|null\s*,|$))""")
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_WHOLE_STRINGS = re.compile(rf'(?:[^"]*+{_STRING})*+', re.DOTALL)
_NOT_STANDARD = re.compile(rf"{_STRING}|(NaN|-?Infinity)", re.DOTALL)
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
_LINE_DECODER = json.JSONDecoder(strict=False)

_Event = tuple[str, Any]


def json_table(file: TextFile, head: str, options: ReadOptions) -> Table | None:
    """The table in a file that begins with `head`, if that is JSON or JSON Lines."""
    lines = list(islice(_data_lines(io.StringIO(head, newline="")), HEAD_RECORDS))
    if _is_json_lines(lines[:50]):
        routes = find_routes(list(map(_parse_line, lines)), options)
        return tree_table(lambda stats: _line_records(file, routes, stats), "JSON Lines")
    if not _START.match(head):
        return None
    roots = list(islice(_Parser(iter([head]), is_head=True).documents(), HEAD_RECORDS))
    if len(roots) == 1 and _records_of_columns(roots[0]):
        rows = _records_of_columns(next(_Parser(file.chunks(Stats())).documents()))
        return tree_table(lambda _: iter(rows), "JSON, by column")
    routes = find_routes(roots, options)
    return tree_table(lambda stats: _Parser(file.chunks(stats)).records(routes), "JSON")


def _data_lines(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in lines if line.strip(" \t\r\n\x00\x1a") and not _REMARK.match(line))


def _is_json_lines(lines: list[str]) -> bool:
    if len(lines) < 2:
        return False
    objects = sum(line.startswith("{") and isinstance(_parse_line(line), dict) for line in lines)
    mostly_objects = 2 * objects >= len(lines) and not re.match(r"\[\s*(\{|$)", lines[0])
    return mostly_objects or isinstance(_parse_line(lines[0]), dict | list)


def _is_too_deep(line: str) -> bool:
    if line.count("{") + line.count("[") <= MAX_DEPTH:
        return False
    depth = 0
    brackets = re.findall(r"[\[\]{}]", _NOT_STANDARD.sub("", line))
    return any((depth := depth + (1 if bracket in "[{" else -1)) > MAX_DEPTH for bracket in brackets)


def _parse_line(line: str) -> object:
    if _is_too_deep(line):
        return Malformed(f"nested more than {MAX_DEPTH} levels deep")
    try:
        return _LINE_DECODER.decode(line)
    except ValueError:
        return Malformed("not valid JSON")


def _line_records(file: TextFile, routes: Routes, stats: Stats) -> Iterator[object]:
    for line in _data_lines(file.lines(stats)):
        record = _parse_line(line.rstrip().removesuffix(","))
        if isinstance(record, Malformed) and not line.endswith(("\n", "\r")) and not line.rstrip().endswith("}"):
            raise cut_short("it ends inside a record")
        yield from records_at(record, routes, {})


class _Parser:
    """Streams the documents in a text through ijson. The head of a file is parsed as far as it goes."""

    def __init__(self, chunks: Iterator[str], *, is_head: bool = False) -> None:
        self._held = RecordLimit()
        self._events = self._parse(self._held.counting(chunks), is_head)

    def documents(self) -> Iterator[object]:
        return (self._value(event, 0) for event in self._events)

    def records(self, routes: Routes) -> Iterator[object]:
        for event in self._events:
            yield from self._follow(event, routes, {}, 0)

    def _follow(self, event: _Event, routes: Routes, product: Record, depth: int) -> Iterator[object]:
        """The records at the ends of `routes`, as `records_at` gives them, with only one in memory at a time."""
        if depth > MAX_DEPTH:
            raise too_deep()
        if event[0] == "start_array":
            for item in self._items():
                yield from self._follow(item, routes, product, depth + 1)
        elif event[0] != "start_map" or () in routes or not routes:
            yield from records_at(self._value(event, depth), routes, product)
        else:
            fields: Record = {}
            for (_, key), item in self._members():
                rest = onward(routes, key)
                if item[0] == "start_array" or (rest and item[0] == "start_map"):
                    yield from self._follow(item, rest, product | product_of(fields), depth + 1)
                elif (value := self._value(item, depth + 1)) and len(fields) < 100:
                    fields[key] = value
                self._held.size = 0
        self._held.size = 0

    def _value(self, event: _Event, depth: int) -> object:
        kind, value = event
        if kind not in ("start_map", "start_array"):
            return float(value) if type(value) is Decimal else value
        if depth >= MAX_DEPTH:
            raise too_deep()
        if kind == "start_array":
            return [self._value(item, depth + 1) for item in self._items()]
        return {key: self._value(item, depth + 1) for (_, key), item in self._members()}

    def _items(self) -> Iterator[_Event]:
        """The first event of each item in the open array."""
        return iter(self._events.__next__, ("end_array", None))

    def _members(self) -> Iterator[tuple[_Event, _Event]]:
        """Each key in the open object, with the first event of its value."""
        return zip(iter(self._events.__next__, ("end_map", None)), self._events, strict=False)

    def _parse(self, chunks: Iterator[str], is_head: bool) -> Iterator[_Event]:
        try:
            yield from ijson.basic_parse(ijson.from_iter(self._standard(chunks)), multiple_values=True)
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            if is_head:
                return
            cause, _, place = str(error).partition("\n")
            if "EOF" in cause or "Incomplete" in cause:
                raise cut_short("its JSON ends early") from error
            near = listed([place.strip().partition("\n")[0]])
            raise UnusableError(f"is not valid JSON ({cause.rstrip('.')}) near: {near}") from error

    def _standard(self, chunks: Iterator[str]) -> Iterator[bytes]:
        """The text without what ijson refuses or garbles: Python's NaN, half of an emoji, and a wrapping call."""
        rest = _BEFORE.sub("", next(chunks, ""), count=1)
        for chunk in chain(chunks, [""]):
            text = rest + chunk if chunk else rest.rstrip(" \t\r\n\x00\x1a);`")
            end = whole.end() if chunk and (whole := _WHOLE_STRINGS.match(text)) else len(text)
            text, rest = text[:end], text[end:]
            if "NaN" in text or "Infinity" in text:
                text = _NOT_STANDARD.sub(lambda found: "null" if found[1] else found[0], text)
            if text:
                yield _ESCAPE.sub(lambda found: "\ufffd" if found[1] else found[0], text).encode()


def _records_of_columns(root: object) -> list[Record]:
    """The rows of a frame that was saved column by column, or as its `columns` and `data`; else none."""
    if not isinstance(root, dict) or not root:
        return []
    names, rows = root.get("columns"), root.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    columns = {
        name: {str(n): cell for n, cell in enumerate(cells)} if isinstance(cells, list) else cells
        for name, cells in root.items()
    }
    if not all(isinstance(cells, dict) and all(map(str.isdigit, cells)) for cells in columns.values()):
        return []
    first = next(iter(columns.values()))
    labels = dict.fromkeys(label for cells in columns.values() for label in cells)
    is_sparse = len(columns) * len(labels) > 100 * sum(map(len, columns.values()))
    if not first or is_sparse or any(isinstance(cell, dict | list) for cell in first.values()):
        return []
    return [{name: cells.get(label) for name, cells in columns.items()} for label in labels]
