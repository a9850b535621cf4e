"""Trees, from JSON or XML, to a table: where the reviews are, and their fields as dotted column names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from comparand.reading.cells import word_count
from comparand.reading.limits import HEAD_RECORDS, MAX_COLUMNS, MAX_DEPTH, MAX_RECORD
from comparand.reading.names import STRONG, is_reply, name_score
from comparand.reading.options import ReadOptions
from comparand.reading.tables import ABSENT, Fault, Row, Table, Tally, UnusableError
from comparand.reading.vocabulary import words_of

Route = tuple[str, ...]
"""The keys that lead from the root to some records. Lists on the way take no step."""

ANY_KEY = "*"
Records = Callable[[Tally], Iterator[object]]
"""Starts a pass over the records. A `Fault` stands for one that cannot be read."""

_SURROGATE = re.compile("[\ud800-\udfff]")


def too_deep() -> UnusableError:
    return UnusableError(f"is nested more than {MAX_DEPTH} levels deep, which is the limit.")


def nested_table(records: Records, format: str) -> Table:
    head: list[dict[str, object]] = []
    size = 0
    for record in islice(records(Tally()), HEAD_RECORDS):
        if not isinstance(record := _fields(record), Fault):
            head.append(record)
            if (size := size + sum(len(str(value)) + 100 for value in record.values())) > MAX_RECORD:
                break
    columns = list(dict.fromkeys(name for record in head for name in record))[:MAX_COLUMNS]
    if not columns:
        raise UnusableError("holds no reviews: it has no records with fields.")
    sample: list[Row] = [[record.get(name) for name in columns] for record in head]
    return Table(format, columns, sample, partial(_rows, records, columns))


def _rows(records: Records, columns: list[str], wanted: Sequence[int], tally: Tally) -> Iterator[Row | Fault]:
    names = [None if position == ABSENT else columns[position] for position in wanted]
    for record in map(_fields, records(tally)):
        if isinstance(record, Fault):
            yield record
        else:
            cells = ["" if name is None else record.get(name, "") for name in names]
            # JSON can spell half of an emoji, which no file can then be written with.
            yield [_SURROGATE.sub("\ufffd", c) if isinstance(c, str) and not c.isascii() else c for c in cells]


def _fields(record: object) -> dict[str, object] | Fault:
    if isinstance(record, dict):
        fields: dict[str, object] = {}
        return fields if _flatten(record, "", fields, 1) else Fault(f"nested more than {MAX_DEPTH} levels deep")
    if record is None or isinstance(record, str):
        return {"text": record}
    return record if isinstance(record, Fault) else Fault("not an object with fields")


def _flatten(node: dict[str, object], parent: str, fields: dict[str, object], depth: int) -> bool:
    """Add the leaves under `node` to `fields`; False if they lie too deep. The key "" holds an element's own text."""
    for key, value in node.items():
        name = f"{parent}.{key}" if parent and key else parent or key or "text"
        if isinstance(value, list):
            if value and all(isinstance(item, str) for item in value):
                fields[name] = "\n".join(value)
            if not _are_parts(value):
                continue
            value = {tag: part for item in value for tag, part in item.items()}
        if not isinstance(value, dict):
            fields[name] = value
        elif depth >= MAX_DEPTH or not _flatten(value, name[:200], fields, depth + 1):
            return False
    return True


def _are_parts(items: list[object]) -> bool:
    """Whether a list holds the parts of one record, as in [{"userComment": {…}}, {"developerComment": {…}}]."""
    tags = [
        tag
        for item in items
        if isinstance(item, dict) and len(item) == 1
        for tag in item
        if isinstance(item[tag], dict)
    ]
    return 0 < len(items) == len(set(tags))


def find_routes(roots: list[object], options: ReadOptions) -> frozenset[Route]:
    """Where the reviews are in documents that begin with `roots`."""
    found: dict[Route, list[object]] = defaultdict(list)
    for root in roots:
        _gather(root, (), found, is_record=True, depth=0)
    merits = {route: _merit(route, records, options) for route, records in found.items()}
    merits = {route: merit for route, merit in merits.items() if merit[0] > 0}
    # What lies inside a review is a remark on it, unless that "review" is the one object that wraps everything.
    is_wrapper = (
        len(roots) == 1 and isinstance(roots[0], dict) and not any(name_score("rating", key) for key in roots[0])
    )
    strong = {route for route, merit in merits.items() if merit[0] >= STRONG and (route or not is_wrapper)}
    outermost = [route for route in merits if not any(route[:cut] in strong for cut in range(len(route)))]
    if is_wrapper and strong:
        outermost = [route for route in outermost if route]
    if not outermost:
        return frozenset([max(found, key=lambda route: len(found[route]), default=())])
    best = max(outermost, key=lambda route: (merits[route][0], -len(route) if route or not is_wrapper else -MAX_DEPTH))
    return frozenset(route for route in outermost if merits[route] == merits[best] and len(route) == len(best))


def _gather(node: object, route: Route, found: dict[Route, list[object]], *, is_record: bool, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise too_deep()
    if isinstance(node, list):
        for item in node[:HEAD_RECORDS]:
            _gather(item, route, found, is_record=True, depth=depth + 1)
        return
    if is_record and isinstance(node, dict | str) and (route in found or len(found) < 200):
        found[route].append(node)
    if isinstance(node, dict):
        is_map = _is_map(node)
        for key, value in node.items():
            if isinstance(value, dict | list) and not is_reply(key):
                # A feed with one review has no list around it.
                alone = is_map or (key in ("entry", "item", "review") and depth <= 2 and not (is_record and depth))
                _gather(value, (*route, ANY_KEY if is_map else key), found, is_record=alone, depth=depth + 1)


def _is_map(node: dict[str, object]) -> bool:
    """Whether the keys are ids or names, each over the same kind of record or list of records."""
    firsts = [value[0] if isinstance(value, list) else value for value in node.values() if value != []]
    records = [first for first in firsts if isinstance(first, dict)]
    if len(records) < max(2, len(firsts)) or any(is_reply(key) or name_score("text", key) for key in node):
        return False
    shared = set.intersection(*map(set, records[:-1] if len(records) > 2 else records))  # the last may be cut off
    return any(name_score("text", key) >= STRONG for key in shared)


def _merit(route: Route, records: list[object], options: ReadOptions) -> tuple[float, str]:
    """How surely the records are reviews, and the field that says so."""
    named_so = bool(route) and words_of(route[-1])[-1:] in (("review",), ("comment",))
    best: tuple[float, str] = (0, "")
    for record in records[:50]:
        fields = {"": record} if isinstance(record, str) else _fields(record)
        for name, value in () if isinstance(fields, Fault) else fields.items():
            if not isinstance(value, str) or _is_list_of_reviews(record, name):
                continue
            if name and name == options.text_column:
                return 100, name
            score = max(name_score(role, name) for role in ("text", "pros", "cons"))
            best = max(best, (score or (word_count(value) >= 3) + STRONG * (named_so and not name), name))
    return best[0] + (2 if named_so and best[0] else 0), best[1]


def _is_list_of_reviews(record: object, name: str) -> bool:
    """Whether a field is a list of texts under a plural name, rather than the paragraphs of one text."""
    return (
        isinstance(record, dict)
        and isinstance(record.get(name), list)
        and name.lower().endswith(("reviews", "comments", "texts"))
    )
