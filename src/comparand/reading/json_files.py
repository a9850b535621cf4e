"""JSON and JSON Lines: lists of reviews, bare or within an API's response."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from comparand.reading.json_cursor import DECODER, Cursor
from comparand.reading.limits import HEAD_RECORDS, MAX_DEPTH
from comparand.reading.names import STRONG, is_reply, name_score
from comparand.reading.nested import ANY_KEY, Route, find_routes, nested_table, too_deep
from comparand.reading.options import ReadOptions
from comparand.reading.streams import TextFile, split_lines
from comparand.reading.tables import Fault, Table, Tally, UnusableError

_REMARK = re.compile(r"\s*(?:```|//|#)[^\r\n]*+")  # a comment, or the fence of a pasted block
_BEFORE_DOCUMENT = re.compile(rf"(?:{_REMARK.pattern}){{0,20}}+\s*(?:[\w$.]{{1,80}}\(\s*(?=[{{\[]))?")
_AFTER_DOCUMENT = re.compile(r"\s*\)?[;,]?(?:```)?")
_START = re.compile(_BEFORE_DOCUMENT.pattern + r"""(?:(?:\[\s*)*+\{\s*["'}]|(?:\[\s*)++(?:\]\s*$|"|null\s*,|$))""")
_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[\[\]{},]', re.DOTALL)
_ROOT: frozenset[Route] = frozenset([()])


def is_json(head: str) -> bool:
    return bool(_START.match(head)) or head.lstrip().startswith("[" * 8) or _mostly_objects(head)


def json_table(file: TextFile, head: str, is_whole: bool, options: ReadOptions) -> Table:
    if _mostly_objects(head) or _starts_with_a_whole_line(head):
        lines = islice(split_lines([head]), HEAD_RECORDS)
        roots: list[object] = [root for root in map(_parse_line, lines) if not _is_too_deep(root)]
        return nested_table(partial(_line_records, file, find_routes(roots, options)), "JSON Lines")
    closed = _closed(head)  # which also checks the depth
    roots = list(islice(_documents(head if is_whole else closed), HEAD_RECORDS))
    if len(roots) == 1 and _records_of_columns(roots[0]) is not None:
        return nested_table(partial(_column_records, file), "JSON, by column")
    return nested_table(partial(_document_records, file, find_routes(roots, options)), "JSON")


def _parse_line(line: str) -> object:
    try:
        return DECODER.decode(line.lstrip("\ufeff"))
    except RecursionError:
        return Fault(f"nested more than {MAX_DEPTH} levels deep")
    except ValueError:
        return Fault("not valid JSON")


def _first_lines(head: str) -> list[str]:
    return list(islice((line for line in split_lines([head]) if line.strip() and not _REMARK.match(line)), 50))


def _mostly_objects(head: str) -> bool:
    lines = _first_lines(head)
    objects = sum(line.startswith("{") and isinstance(_parse_line(line), dict) for line in lines)
    return len(lines) > 1 and 2 * objects >= len(lines) and not re.match(r"\[\s*(\{|$)", lines[0])


def _starts_with_a_whole_line(head: str) -> bool:
    lines = _first_lines(head)
    return len(lines) > 1 and isinstance(_parse_line(lines[0]), dict | list)


def _is_too_deep(node: object, depth: int = 0) -> bool:
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return depth > MAX_DEPTH or any(
        _is_too_deep(child, depth + 1) for child in children if isinstance(child, dict | list)
    )


def _closed(head: str) -> str:
    """The start of a document, cut after its last whole value and given the brackets that it lacks."""
    closers: list[str] = []
    end = depth = 0
    for token in _TOKEN.finditer(head):
        if token[0] in "[{":
            closers.append("]" if token[0] == "[" else "}")
            if len(closers) > MAX_DEPTH:
                raise too_deep()
        elif token[0] == ",":
            end, depth = token.start(), len(closers)
        elif token[0] in "]}" and closers:
            closers.pop()
            end, depth = token.end(), len(closers)
    return head[:end] + "".join(reversed(closers[:depth]))


def _starts(cursor: Cursor) -> Iterator[None]:
    """Stop before each document. A file may hold several, and a saved web response has a call around each."""
    while cursor.peek():
        cursor.skip(_BEFORE_DOCUMENT)
        yield
        cursor.peek()
        cursor.skip(_AFTER_DOCUMENT)


def _documents(text: str) -> Iterator[object]:
    cursor = Cursor(iter([text]))
    return (cursor.value() for _ in _starts(cursor))


def _document_records(file: TextFile, routes: frozenset[Route], tally: Tally) -> Iterator[object]:
    cursor = Cursor(file.chunks(tally))
    for _ in _starts(cursor):
        yield from _follow(cursor, routes, {}, 0)


def _line_records(file: TextFile, routes: frozenset[Route], tally: Tally) -> Iterator[object]:
    for line in file.lines(tally):
        if not line.strip(" \t\r\n\x00\x1a\ufeff") or (line[0] != "{" and _REMARK.match(line)):
            continue
        record = _parse_line(line)
        if isinstance(record, Fault) and not line.endswith(("\n", "\r")) and not line.rstrip().endswith("}"):
            raise UnusableError("is cut short: it ends inside a record. Export it again, or delete its last line.")
        if isinstance(record, Fault) or (routes == _ROOT and not isinstance(record, list)):
            yield record
        else:
            yield from _follow(Cursor(iter([line])), routes, {}, 0)


def _follow(cursor: Cursor, routes: frozenset[Route], shared: dict[str, object], depth: int) -> Iterator[object]:
    """The records at the ends of `routes`. Each gets the `shared` product name of the objects around it."""
    if depth > MAX_DEPTH:
        raise too_deep()
    start = cursor.peek()
    if start == "[":
        for _ in cursor.items():
            yield from _follow(cursor, routes, shared, depth + 1)
    elif () in routes:
        record = cursor.value()
        yield shared | record if shared and isinstance(record, dict) else record
    elif start == "{" and (routes or depth < 2):
        for key in cursor.keys():  # noqa: SIM118
            onward = frozenset(route[1:] for route in routes if route[0] in (key, ANY_KEY) and not is_reply(key))
            if cursor.peek() in ("[", "{"):
                yield from _follow(cursor, onward, shared, depth + 1)
            elif isinstance(value := cursor.value(), str) and name_score("product", key) >= STRONG:
                shared = shared | {key: value}
    else:
        cursor.value()


def _column_records(file: TextFile, tally: Tally) -> Iterator[object]:
    return iter(_records_of_columns(Cursor(file.chunks(tally)).value()) or ())


def _records_of_columns(root: object) -> list[dict[str, object]] | None:
    """The rows of a frame that was saved column by column, or as its `columns` and `data`; else None."""
    if not isinstance(root, dict) or not root:
        return None
    names, rows = root.get("columns"), root.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    columns: dict[str, dict[str, object]] = {}
    for name, cells in root.items():
        if isinstance(cells, list):
            cells = {str(index): cell for index, cell in enumerate(cells)}
        if not isinstance(cells, dict) or not all(map(str.isdigit, cells)):
            return None
        columns[name] = cells
    first = next(iter(columns.values()))
    if not first or any(isinstance(cell, dict | list) for cell in first.values()):
        return None
    labels = dict.fromkeys(label for cells in columns.values() for label in cells)
    if len(columns) * len(labels) > 100 * sum(map(len, columns.values())):
        return None
    return [{name: cells.get(label) for name, cells in columns.items()} for label in labels]
