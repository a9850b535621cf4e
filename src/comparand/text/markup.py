"""Reading through HTML entities and tags without losing the way back to the user's offsets."""

import html
import re
from dataclasses import dataclass

_SURROGATE = re.compile("[\ud800-\udfff]")
_MARKUP = re.compile(
    r"&(?:amp;)?(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});"
    r"|</?(?i:a|b|i|u|p|br|em|li|ul|ol|div|span|strong|img|font)(?:\s+[\w-]+=[^<>]{0,300})?\s?/?>"
)


def without_surrogates(text: str) -> str:
    """`text` at the same length, with lone surrogates (which compiled libraries refuse) replaced."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


@dataclass(frozen=True, slots=True)
class Plain:
    """A text as a reader sees it. `origins[i]` is where character `i` began; None where nothing moved."""

    text: str
    origins: list[int] | None = None

    def origin(self, offset: int) -> int:
        return offset if self.origins is None else self.origins[offset]


def plain(source: str) -> Plain:
    """Decode entities and turn formatting tags into spaces."""
    source = without_surrogates(source)
    if "&" not in source and "<" not in source:
        return Plain(source)
    pieces: list[str] = []
    origins: list[int] = []
    done = 0
    for match in _MARKUP.finditer(source):
        shown = " " if match[0][0] == "<" else html.unescape(html.unescape(match[0]))
        if len(shown) == 1:
            pieces += source[done : match.start()], shown
            origins += range(done, match.start() + 1)
            done = match.end()
    origins += range(done, len(source) + 1)
    return Plain("".join(pieces) + source[done:], origins)
