"""Telling a file's encoding: a byte-order mark, then UTF-16 and UTF-8 by their form, then the legacy code pages."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, islice

from comparand.reading.tables import UnusableError

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Files that are labelled with these are written in their supersets.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "shift_jis": "cp932", "euc_kr": "cp949"}
_ALIASES = {"macroman": "mac-roman", "ansi": "windows-1252", "windows-874": "cp874"}
_CHINESE = ("gb18030", "cp950")
_WESTERN = ("windows-1252", "mac-roman")

_SURELY_WESTERN = 0.85
_SCANNED_CHUNKS = 1024
_EVIDENCE_BYTES = 1 << 16

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1e]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LOWER = "a-zß-öø-ÿšžœ"
_AT_HOME_IN_WESTERN_TEXT = re.compile(
    rf"""(?<![^\x00-\x7f]{{3}})(?:
        [‘’“”„–—…•€£°™®©«»´\xa0](?![^\x00-\x7f]{{3}})
      | (?<=[A-Za-z])[ß-öø-ÿšžœ] | [ß-öø-ÿšžœ](?=[a-z]) | (?<=\s)[àèé](?=\s) | (?<=[üö])ß
      | (?<![{_LOWER}])[À-ÖØ-ÞŠŽŒ](?=[A-Za-z]) | (?<=[A-Z]{{2}})[À-Ö]
      | (?<!\S)[¿¡](?=[A-Za-z]) | (?<=[0-9\s])[½¼¾×¢¥](?=[0-9\s])
    )""",
    re.VERBOSE,
)


def find_encoding(chunks: Iterator[bytes], named: str | None) -> str:
    """The codec for a file's content: `named` if given, else detected."""
    start = next(chunks, b"")
    marked = next((encoding for mark, encoding in _MARKS.items() if start.startswith(mark)), None)
    if named is not None:
        encoding = _codec(named)
        if encoding in ("utf-16", "utf-32"):
            found = marked or _unmarked_utf16(start) or ""
            return found if found.startswith(encoding) else f"{encoding}-le"
        return encoding
    if evident := marked or _unmarked_utf16(start):
        return evident
    lines = _lines_beyond_ascii(chain([start], chunks))
    if _is_utf8(b"\n".join(lines)):
        return "utf-8"
    western, fit = _best_western(lines)
    detected = western if fit >= _SURELY_WESTERN else _detected(lines)
    return western if detected in _WESTERN else detected


def is_binary(text: str) -> bool:
    """Whether the start of a decoded file has more control characters than any text."""
    start = text[:8192].rstrip("\x00")
    return len(_CONTROL.findall(start)) > max(4, len(start) // 20)


def _codec(name: str) -> str:
    try:
        encoding = codecs.lookup(_ALIASES.get(name.lower(), name)).name
        b"text".decode(encoding, "replace")
    except (LookupError, ValueError) as error:
        raise UnusableError(
            f"cannot be read with --encoding {name!r}: there is no such text encoding. "
            "Common ones are utf-8, utf-16, windows-1252, mac-roman, gb18030 and big5."
        ) from error
    return _SUPERSETS.get(encoding, encoding)


def _unmarked_utf16(start: bytes) -> str | None:
    """UTF-16 shows in the zero half of each ASCII character, of which even Chinese has its line ends."""
    start = start[:8192].removesuffix(b"\x00" * 8)
    zeros = start.count(0)
    if not zeros or (zeros < len(start) / 10 and _is_utf8(start)):
        return None
    readings = {encoding: start.decode(encoding, "replace") for encoding in ("utf-16-le", "utf-16-be")}
    ascii_counts = {encoding: len(re.findall(r"[\t\n\r -~]", text)) for encoding, text in readings.items()}
    best = max(ascii_counts, key=ascii_counts.__getitem__)
    text = readings[best]
    has_lines = "\n" in text or "\r" in text or ascii_counts[best] > len(text) / 2
    return best if has_lines and text.count("\ufffd") <= 2 else None


def _lines_beyond_ascii(chunks: Iterator[bytes]) -> list[bytes]:
    """The first lines that say anything about the encoding, which in English reviews may come late."""
    lines: list[bytes] = []
    size = 0
    rest = b""
    for chunk in islice(chunks, _SCANNED_CHUNKS):
        chunk = rest + chunk
        # No multi-byte encoding uses a space or a line end within a character.
        whole = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"), chunk.rfind(b" ")) + 1 or len(chunk)
        chunk, rest = chunk[:whole], chunk[whole:]
        if not chunk.isascii():
            found = [line for line in chunk.splitlines() if not line.isascii()]
            lines += found
            if (size := size + sum(map(len, found))) > _EVIDENCE_BYTES:
                return lines
    return lines if rest.isascii() else [*lines, rest]


def _is_utf8(data: bytes) -> bool:
    """Whether valid UTF-8 sequences outweigh invalid ones, so that a stray byte does not change the encoding."""
    text = data.decode("utf-8", "replace")
    invalid = text.count("\ufffd") - data.count("\ufffd".encode())
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    return valid >= (invalid if invalid <= 2 else 2 * invalid)


def _best_western(lines: list[bytes]) -> tuple[str, float]:
    """Windows-1252 or Mac Roman, and the share of its accents and punctuation that stand where they belong.

    Detectors do not know Mac Roman, and take the few accents of an English text for any of a dozen code pages.
    """
    data = b"\n".join(lines)
    total = len(_NOT_ASCII.findall(data.decode("latin-1")))
    at_home = {name: len(_AT_HOME_IN_WESTERN_TEXT.findall(data.decode(name, "replace"))) for name in _WESTERN}
    best = max(at_home, key=at_home.__getitem__)
    return best, at_home[best] / total


def _detected(lines: list[bytes]) -> str:
    guess = _guess(lines)
    if guess in _CHINESE:
        return guess
    # One invalid byte rules a multi-byte encoding out for the detector, and a few characters are too few for it.
    data = b"".join(lines)
    few_characters = len(_NOT_ASCII.findall(data.decode("latin-1"))) < 60 and re.search(rb"[\xa1-\xfe]{4}", data)
    for encoding in _CHINESE:
        valid = [line for line in lines if "\ufffd" not in line.decode(encoding, "replace")]
        nearly_all = valid and len(lines) - len(valid) <= 1 + len(lines) // 50
        if nearly_all and _guess(valid, b"cn" if few_characters else None) == encoding:
            return encoding
    return guess


def _guess(lines: list[bytes], domain: bytes | None = None) -> str:
    from chardetng_py import detect

    name: str = detect(b"\n".join(lines) + b"\n", tld=domain).lower()
    return name if name in _WESTERN else _codec(name)
