"""Atom, RSS and other XML with one element for each review."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from xml.parsers import expat

from comparand.reading.limits import MAX_DEPTH, MAX_RECORD
from comparand.reading.nested import ANY_KEY, Route, find_routes, nested_table, too_deep
from comparand.reading.options import ReadOptions
from comparand.reading.streams import TextFile
from comparand.reading.tables import Table, Tally, UnusableError

# Formatting within a text, and what stands in its place.
_FORMATTING = dict.fromkeys(("a", "b", "i", "u", "em", "strong", "span", "font"), "")
_FORMATTING |= dict.fromkeys(("br", "p", "div"), "\n")
_ENDS_EARLY = {
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
        expat.errors.XML_ERROR_PARTIAL_CHAR,
    )
}


def xml_table(file: TextFile, head: str, options: ReadOptions) -> Table:
    builder = _Builder(None)
    builder.feed(head.lstrip())
    return nested_table(partial(_records, file, find_routes([builder.tree()], options)), "XML")


def _records(file: TextFile, routes: frozenset[Route], tally: Tally) -> Iterator[object]:
    builder = _Builder(routes)
    size = 0
    for number, chunk in enumerate(file.chunks(tally)):
        records = builder.feed(chunk if number else chunk.lstrip())
        size = 0 if records else size + len(chunk)
        if size > MAX_RECORD:
            raise UnusableError(f"has a record of more than {MAX_RECORD:,} characters, which is the limit.")
        yield from records
    yield from builder.feed("", final=True)


@dataclass(slots=True)
class _Element:
    route: Route
    fields: dict[str, object]
    text: list[str] = field(default_factory=list)

    def value(self) -> object:
        text = "".join(self.text)
        if not self.fields:
            return text
        return {"": text} | self.fields if text.strip() else self.fields

    def add(self, tag: str, child: object) -> None:
        earlier = self.fields.get(tag)
        if earlier is None or (_is_html(earlier) and not _is_html(child)):
            self.fields[tag] = child
        elif isinstance(earlier, list):
            earlier.append(child)
        elif _is_html(earlier) or not _is_html(child):  # Atom may give the same content as text and as HTML
            self.fields[tag] = [earlier, child]


def _is_html(value: object) -> bool:
    return isinstance(value, dict) and value.get("type") in ("html", "xhtml")


class _Builder:
    """Builds the elements at `routes` as JSON would have them; with no routes, the whole tree."""

    def __init__(self, routes: Iterable[Route] | None) -> None:
        self._routes = routes
        self._open: list[_Element] = []
        self._is_formatting: list[bool] = []
        self._done: list[object] = []
        self._root: object = {}
        self._parser = expat.ParserCreate("utf-8")
        self._parser.buffer_text = True
        self._parser.specified_attributes = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._characters
        self._parser.EntityDeclHandler = self._refuse_entity

    def feed(self, text: str, *, final: bool = False) -> list[object]:
        """The records that this text completes."""
        try:
            self._parser.Parse(text.encode("utf-8", "replace"), final)
        except expat.ExpatError as error:
            if error.code in _ENDS_EARLY:
                raise UnusableError("is cut short: its XML ends early. Download or export it again.") from error
            raise UnusableError(f"is not well-formed XML: {error}.") from error
        done, self._done = self._done, []
        return done

    def tree(self) -> object:
        """All that was fed, with the open elements closed."""
        while self._is_formatting:
            self._end("")
        return self._root

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._is_formatting) >= MAX_DEPTH:
            raise too_deep()
        tag = name.rpartition(":")[2]
        is_formatting = tag in _FORMATTING and len(self._open) > 1
        self._is_formatting.append(is_formatting)
        if is_formatting:
            self._characters(_FORMATTING[tag] if self._open[-1].text else "")
        else:
            route = (*self._open[-1].route, tag) if self._open else ()
            self._open.append(
                _Element(route, {k: v for k, v in attributes.items() if not k.startswith(("xml", "xsi"))})
            )

    def _end(self, _name: str) -> None:
        if self._is_formatting.pop():
            return
        element = self._open.pop()
        if any(len(route) == len(element.route) and _leads(route, element.route) for route in self._routes or ()):
            self._done.append(element.value())
            if self._open:
                self._open[-1].text.clear()
        elif not self._open:
            self._root = element.value()
        elif self._routes is None or any(_leads(route, element.route) for route in self._routes):
            self._open[-1].add(element.route[-1], element.value())

    def _characters(self, text: str) -> None:
        if self._open:
            self._open[-1].text.append(text)

    def _refuse_entity(self, *_declaration: object) -> None:
        raise UnusableError("declares XML entities, which are never expanded. Remove its DOCTYPE.")


def _leads(route: Route, place: Route) -> bool:
    """Whether `place` is at the end of `route` or under it."""
    return len(place) >= len(route) and all(step in (tag, ANY_KEY) for step, tag in zip(route, place, strict=False))
