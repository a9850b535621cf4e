"""A file's bytes, text and lines, in bounded pieces and whatever its compression and encoding."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path
from typing import BinaryIO

import chardet
from xopen import xopen

from comparand.reading.refusals import MAX_RECORD, UnusableError, cut_short, too_long
from comparand.reading.tables import Stats

_CHUNK = 1 << 16
_SEARCHED_CHUNKS, _DETECTED_CHUNKS = 1024, 16
# Left to all its encodings, chardet takes a lone £ for DOS Greek.
_DETECTED = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5 cp932 euc-jp cp949 cp874 mac-roman koi8-r "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258"
)
_LEAST_CONFIDENCE = 0.01  # A damaged multi-byte file gets about 0.004, and a single £ in English 0.02.
# No decoder gives a lone surrogate, so this mark tells our replacements from those already in the text.
_INVALID = "\udcfd"


def _mark_invalid(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return _INVALID * (error.end - error.start), error.end


codecs.register_error("comparand", _mark_invalid)


@contextmanager
def _decompressed(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The content, and the file under it."""
    try:
        # Opened by its descriptor, because xopen would trust a name's extension over the content.
        with (
            path.open("rb") as named,
            os.fdopen(named.fileno(), "rb", closefd=False) as file,
            xopen(file, "rb", threads=0) as content,
        ):
            yield content, file
    except EOFError as error:
        raise cut_short("its compressed data ends early") from error
    except UnusableError:
        raise
    except Exception as error:  # Each decompressor has an error class of its own.
        raise UnusableError(f"cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def first_bytes(path: Path, size: int) -> bytes:
    """The start of the decompressed content."""
    with _decompressed(path) as (content, _):
        return content.read(size)


def find_encoding(path: Path, named: str | None) -> str:
    """The encoding of a file's content: `named` if given, else detected."""
    if named is not None:
        try:
            b"text".decode(named, "replace")
        except (LookupError, ValueError) as error:
            common = "utf-8, utf-16, windows-1252, mac-roman, gb18030 and big5"
            raise UnusableError(f"cannot be read as {named!r}. Common encodings are {common}.", "encoding") from error
        return named.lower()
    with _decompressed(path) as (content, _):
        chunks = islice(iter(lambda: content.read(_CHUNK), b""), _SEARCHED_CHUNKS)
        # Plain ASCII says nothing, and an English export's first accent may come late.
        telling = dropwhile(lambda chunk: chunk.isascii() and 0 not in chunk, chunks)
        data = b"".join(islice(telling, _DETECTED_CHUNKS))
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_DETECTED.split(), no_match_encoding=None)
    encoding = (found["encoding"] or "").lower()
    # One stray byte makes chardet take UTF-8 for a code page, which would garble every accent.
    if (
        not encoding
        or found["confidence"] < _LEAST_CONFIDENCE
        or (not encoding.startswith("utf") and _is_mostly_utf8(data))
    ):
        raise UnusableError("is not text in any one encoding. If it is damaged, try utf-8.", "encoding")
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", "replace")
    return len(text) - len(text.encode("ascii", "ignore")) > 2 * text.count("\ufffd")


class RecordLimit:
    """Refuses a file once a parser holds too much of it. The parser sets `size` to 0 after each record."""

    size = 0

    def counting(self, chunks: Iterable[str]) -> Iterator[str]:
        for chunk in chunks:
            self.size += len(chunk)
            if self.size > MAX_RECORD:
                raise too_long()
            yield chunk


@dataclass(frozen=True, slots=True)
class TextFile:
    """A file and its encoding. Each method starts from the beginning, and gives U+FFFD for an invalid byte."""

    path: Path
    encoding: str

    def chunks(self, stats: Stats) -> Iterator[str]:
        with _decompressed(self.path) as (content, file):
            size = os.fstat(file.fileno()).st_size or 1
            text = io.TextIOWrapper(content, self.encoding, "comparand", newline="")
            mark = "\ufeff"
            try:
                while chunk := text.read(_CHUNK):
                    stats.progress = min(file.tell() / size, 1.0)
                    stats.replaced_bytes += chunk.count(_INVALID)
                    yield chunk.replace(_INVALID, "\ufffd").lstrip(mark)
                    mark = ""
            except UnicodeError as error:
                raise UnusableError(f"cannot be read as {self.encoding}: {error}.", "encoding") from error

    def lines(self, stats: Stats) -> Iterator[str]:
        """Lines with their endings. Only CR and LF end one."""
        rest = ""
        for chunk in self.chunks(stats):
            if len(rest := rest + chunk) > MAX_RECORD:
                raise too_long()
            if "\n" in chunk or "\r" in chunk:
                # Files that were joined end to end have a byte-order mark at each first line.
                *whole, rest = io.StringIO(rest.replace("\n\ufeff", "\n"), newline="").readlines()
                yield from whole
        yield from io.StringIO(rest, newline="")
