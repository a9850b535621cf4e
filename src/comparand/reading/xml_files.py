"""Atom, RSS and other XML with one element for each review."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from comparand.reading.options import ReadOptions
from comparand.reading.refusals import MAX_DEPTH, UnusableError, cut_short, too_deep
from comparand.reading.streams import RecordLimit, TextFile
from comparand.reading.tables import Table
from comparand.reading.trees import Routes, find_routes, onward, tree_table

# Formatting within a text, and what stands in its place.
_FORMATTING = dict.fromkeys(("a", "b", "i", "u", "em", "strong", "span", "font"), "")
_FORMATTING |= dict.fromkeys(("br", "p", "div"), "\n")


def xml_table(file: TextFile, head: str, options: ReadOptions) -> Table:
    if "<!ENTITY" in head:
        raise UnusableError("declares XML entities, which are never expanded. Remove its DOCTYPE.")
    # By its first event, the parser has built as much of the root as the head holds.
    roots = [_value(root, 0) for _, root in islice(_events([head]), 1)]
    if not roots:
        raise UnusableError("is not well-formed XML: it has no first element.")
    routes = find_routes(roots, options)
    return tree_table(lambda stats: _records(file.chunks(stats), routes), "XML")


def _events(chunks: Iterable[str]) -> Iterator[tuple[str, Element]]:
    parser: Any = XMLPullParser(["start", "end"])
    try:
        for number, chunk in enumerate(chunks):
            parser.feed(chunk if number else chunk.lstrip())
            yield from parser.read_events()
    except ParseError as error:
        raise UnusableError(f"is not well-formed XML: {error}.") from error


def _records(chunks: Iterable[str], routes: Routes) -> Iterator[object]:
    parents: list[tuple[Element, Routes, bool]] = []  # with the routes left, and whether it lies within a record
    held = RecordLimit()
    for event, element in _events(held.counting(chunks)):
        if event == "start":
            if len(parents) >= MAX_DEPTH:
                raise too_deep()
            _, above, within = parents[-1] if parents else (None, frozenset(), False)
            parents.append((element, onward(above, _local(element.tag)) if parents else routes, within or () in above))
            continue
        _, left, within = parents.pop()
        if not within:
            held.size = 0
            if () in left:
                yield _value(element, 0)
            if parents:
                parents[-1][0].remove(element)
    if parents:
        raise cut_short("its XML ends early")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _value(element: Element, depth: int) -> object:
    """An element as JSON would have it."""
    if depth > MAX_DEPTH:
        raise too_deep()
    text = element.text or ""
    children: dict[str, list[Any]] = defaultdict(list)
    for child in element:
        tag, value = _local(child.tag), _value(child, depth + 1)
        if tag in _FORMATTING:
            text += (_FORMATTING[tag] if text else "") + str(value.get("", "") if isinstance(value, dict) else value)
        else:
            children[tag].append(value)
        text += child.tail or ""
    fields: dict[str, object] = {name: value for name, value in element.items() if not name.startswith("{")}
    for tag, values in children.items():
        # Atom may give the same content as text and as HTML.
        plain = [each for each in values if not (isinstance(each, dict) and each.get("type") in ("html", "xhtml"))]
        fields[tag] = kept[0] if len(kept := plain or values) == 1 else kept
    return ({"": text} | fields if text.strip() else fields) if fields else text
