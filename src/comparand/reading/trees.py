"""Trees, from JSON, XML or Parquet, to a table: where the reviews are, and their fields as dotted column names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import cast

from comparand.reading.cells import as_text, word_count
from comparand.reading.names import STRONG, is_bare_name, is_reply, name_score
from comparand.reading.options import ReadOptions
from comparand.reading.refusals import MAX_COLUMNS, MAX_RECORD
from comparand.reading.tables import HEAD_RECORDS, Malformed, Record, Stats, Table, first_records
from comparand.reading.vocabulary import words_of

Route = tuple[str, ...]
"""The keys that lead from the root to some records. Lists on the way take no step."""
Routes = frozenset[Route]

ANY_KEY = "*"
_LATE_VALUES = 10
_PLACE_FIELDS = ("address", "totalScore", "@type")
_PAGE_LISTS = ("reviews", "data", "results", "items")


def tree_table(nodes: Callable[[Stats], Iterator[object]], format: str, *, has_schema: bool = False) -> Table:
    """The table of the records that `nodes` gives. Without a schema, all are read once to find every field."""

    def records(stats: Stats) -> Iterator[Record | Malformed]:
        return map(_fields, nodes(stats))

    rest = records(Stats())
    sample = first_records(rest)
    filled: Counter[str] = Counter()
    for record in sample:
        filled.update({name: int(cell not in (None, "")) for name, cell in record.items()})
    settled = {name for name, count in filled.items() if count >= _LATE_VALUES}
    room = MAX_RECORD
    for late in () if has_schema else rest:
        if isinstance(late, Malformed) or len(filled) >= MAX_COLUMNS:
            continue
        if new := sorted(name for name in late.keys() - settled if late[name] not in (None, "")):
            filled.update(new)
            settled.update(name for name in new if filled[name] >= _LATE_VALUES)
            room -= len(str(late))
            sample.append(late if room > 0 else {name: as_text(late[name])[:200] for name in new})
    return Table(format, list(filled)[:MAX_COLUMNS], sample, records)


def records_at(node: object, routes: Routes, product: Record) -> Iterator[object]:
    """The records at the ends of `routes`, each with the product that the objects around it name."""
    if isinstance(node, list):
        for item in node:
            yield from records_at(item, routes, product)
    elif () in routes or isinstance(node, Malformed):
        record = {"text": node} if isinstance(node, str) else node
        yield product | record if product and isinstance(record, dict) else record
    elif isinstance(node, dict):
        for key, value in node.items():
            if value is not None and (rest := onward(routes, key)):
                yield from records_at(value, rest, product | product_of(node))


def onward(routes: Routes, key: str) -> Routes:
    """What is left of the routes that go through `key`."""
    return frozenset(route[1:] for route in routes if route and route[0] in (key, None if is_reply(key) else ANY_KEY))


def product_of(parent: Record) -> Record:
    """The field that names the product, in an object that holds its reviews."""
    is_reviewed = any({"rating", "place"} & {*words_of(key)} or key in _PLACE_FIELDS for key in parent)
    for key, value in parent.items():
        name = (value.get("text") or value.get("name") or value.get("title")) if isinstance(value, dict) else value
        if isinstance(name, str) and name_score("product", key) >= STRONG:
            return {key: name}
        if isinstance(name, str) and is_reviewed and is_bare_name(key) and "/" not in name:
            return {"product": name}
    return {}


def _fields(record: object) -> Record | Malformed:
    if isinstance(record, dict):
        is_flat = "" not in record and {dict, list}.isdisjoint(map(type, record.values()))
        return record if is_flat else dict(_leaves(record, ""))
    if record is None or isinstance(record, str):
        return {"text": record}
    return record if isinstance(record, Malformed) else Malformed("not an object with fields")


def _leaves(node: Record, parent: str) -> Iterator[tuple[str, object]]:
    """The values under `node`, by dotted name. The key "" holds an XML element's own text."""
    for key, value in node.items():
        name = f"{parent}.{key}" if parent and key else parent or str(key) or "text"
        if isinstance(value, list):
            value = as_text(value) if all(isinstance(item, str | None) for item in value) else _parts(value)
        if isinstance(value, dict):
            yield from _leaves(value, name[:200])
        else:
            yield name, value


def _parts(items: list[object]) -> Record:
    """The parts of one record, in a list of questions with answers, or such as [{"userComment": {…}}]; else nothing."""
    if all(isinstance(item, dict) and "question" in item for item in items):
        return {str(item["question"]): item.get("answer", item.get("value")) for item in cast(list[Record], items)}
    tagged = [[pair for pair in item.items() if pair[1] is not None] for item in items if isinstance(item, dict)]
    parts: Record = dict(pairs[0] for pairs in tagged if len(pairs) == 1 and isinstance(pairs[0][1], dict))
    return parts if len(parts) == len(items) else {}


def find_routes(roots: list[object], options: ReadOptions) -> Routes:
    """Where the reviews are in documents that begin with `roots`."""
    found: dict[Route, list[object]] = defaultdict(list)
    for root in roots:
        _gather(root, (), found, is_record=True, depth=0)
    merits = {route: _merit(route, records, options) for route, records in found.items()}
    merits = {route: merit for route, merit in merits.items() if merit[0] > 0}
    is_wrapper = len(roots) == 1 and _is_wrapper(roots[0])
    # What lies inside a review is a remark on it, unless that "review" is the one object that wraps everything.
    strong = {route for route, merit in merits.items() if merit[0] >= STRONG and (route or not is_wrapper)}
    outermost = [route for route in merits if not any(route[:cut] in strong for cut in range(len(route)))]
    # A wrapper's own words, such as an empty feed's copyright line, are no review.
    if is_wrapper and (strong or merits.get((), (0, ""))[0] < STRONG):
        outermost = [route for route in outermost if route]
    if is_wrapper and not strong and any(cast(Record, roots[0]).get(key) == [] for key in _PAGE_LISTS):
        return frozenset()
    if not outermost:
        rated = [route for route, (first, *_) in found.items() if _is_rated(first)]
        return frozenset(rated[:1] or ([] if is_wrapper else [()]))
    best = max(outermost, key=lambda route: (merits[route][0], -len(route)))
    return frozenset(route for route in outermost if merits[route] == merits[best] and len(route) == len(best))


def _is_rated(node: object) -> bool:
    return isinstance(node, dict) and any(name_score("rating", key) for key in node)


def _is_wrapper(root: object) -> bool:
    """Whether a lone object may be a response around the reviews: it has a list of them, or no rating."""
    if not isinstance(root, dict):
        return False
    holds_reviews = any(isinstance(value, list) and words_of(key) == ("review",) for key, value in root.items())
    return holds_reviews or not _is_rated(root)


def _gather(node: object, route: Route, found: dict[Route, list[object]], *, is_record: bool, depth: int) -> None:
    if isinstance(node, list):
        for item in node[:HEAD_RECORDS]:
            _gather(item, route, found, is_record=True, depth=depth + 1)
        return
    if is_record and isinstance(node, dict | str) and (route in found or len(found) < 200):
        found[route].append(node)
    if isinstance(node, dict):
        is_map = _is_map(node)
        for key, value in node.items():
            is_envelope = depth == 0 and key.lower() in ("response", "responses") and not _is_rated(node)
            if isinstance(value, dict | list) and (is_envelope or not is_reply(key)):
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
        for name, value in () if isinstance(fields, Malformed) else fields.items():
            if not isinstance(value, str) or _is_list_of_reviews(record, name):
                continue
            if name and name.casefold() == str(options.text_column).casefold():
                return 100, name
            score = max(name_score(role, name) for role in ("text", "pros", "cons"))
            best = max(best, (score or (word_count(value) >= 3) + STRONG * (named_so and not name), name))
    return best[0] + (2 if named_so and best[0] else 0), best[1]


def _is_list_of_reviews(record: object, name: str) -> bool:
    """Whether a field is a list of texts under a plural name, rather than the paragraphs of one text."""
    is_plural = name.lower().endswith(("reviews", "comments", "texts"))
    return is_plural and isinstance(record, dict) and isinstance(record.get(name), list)
