"""Stepping through a JSON document that need not fit in memory. Unlike a strict parser, it takes Python's NaN."""

import json
import re
from collections.abc import Iterator

from comparand.reading.limits import MAX_RECORD
from comparand.reading.nested import too_deep
from comparand.reading.tables import UnusableError

DECODER = json.JSONDecoder(strict=False)

_SPACE = re.compile(r"[\s\ufeff\x00\x1a]*")
_NUMBER_ROOM = 32


class Cursor:
    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._text = ""
        self._at = 0
        self._lines_passed = 0

    def peek(self) -> str:
        """The next character that is not a space; "" at the end."""
        while True:
            self.skip(_SPACE)
            if self._at < len(self._text) or not self._read(1):
                return self._text[self._at : self._at + 1]

    def skip(self, pattern: re.Pattern[str]) -> None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()

    def value(self) -> object:
        """Read the next value whole."""
        self.peek()
        while True:
            held = len(self._text) - self._at
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise too_deep() from None
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or len(self._text) - error.pos < _NUMBER_ROOM
                if not may_go_on:
                    raise self._invalid(error.msg.removesuffix(" at").lower(), error.pos) from error
                if held > MAX_RECORD:
                    raise UnusableError(f"has a record of more than {MAX_RECORD:,} characters, the limit.") from None
                if not self._read(min(held, MAX_RECORD + 1 - held)):
                    if (
                        self._text.rstrip().endswith(("]", "}"))
                        and not error.msg.startswith("Unterminated")
                        and error.pos < len(self._text.rstrip())
                    ):
                        raise self._invalid(error.msg.lower(), error.pos) from error
                    raise _cut_short() from error
            except ValueError as error:
                raise self._invalid("a number is too long", self._at) from error
            else:
                # A number at the end of what was read may go on in the next chunk.
                if len(self._text) - end >= _NUMBER_ROOM or not self._read(_NUMBER_ROOM):
                    self._at = end
                    return value

    def items(self) -> Iterator[None]:
        """Stop before each item of the array that begins here. The caller reads the item."""
        return self._entries("]")

    def keys(self) -> Iterator[str]:
        """Stop before each value of the object that begins here. The caller reads the value."""
        for _ in self._entries("}"):
            if self.peek() != '"':
                raise self._expected("a name in double quotes")
            key = str(self.value())
            if self.peek() != ":":
                raise self._expected("a colon")
            self._at += 1
            yield key

    def _entries(self, closer: str) -> Iterator[None]:
        self._at += 1
        while self.peek() != closer:
            yield
            if self.peek() == ",":
                self._at += 1
            elif self.peek() != closer:
                raise self._expected(f"a comma or {closer}")
        self._at += 1

    def _read(self, size: int) -> bool:
        """Drop what is done with and add at least `size` characters, if there are any."""
        pieces = []
        for chunk in self._chunks:
            pieces.append(chunk)
            if (size := size - len(chunk)) <= 0:
                break
        if not any(pieces):
            return False
        self._lines_passed += self._text.count("\n", 0, self._at)
        self._text, self._at = "".join([self._text[self._at :], *pieces]), 0
        return True

    def _expected(self, what: str) -> UnusableError:
        return self._invalid(f"expecting {what}", self._at) if self.peek() else _cut_short()

    def _invalid(self, cause: str, position: int) -> UnusableError:
        line = self._lines_passed + self._text.count("\n", 0, position) + 1
        return UnusableError(f"is not valid JSON: {cause} in line {line}.")


def _cut_short() -> UnusableError:
    return UnusableError("is cut short: its JSON ends early. Download or export it again.")
