"""A file's bytes, text and lines, in bounded pieces and whatever its compression."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from comparand.reading.limits import HEAD_CHARS, MAX_RECORD
from comparand.reading.tables import Tally, UnusableError

_CHUNK = 1 << 16
_COMPRESSIONS = {"gzip": rb"\x1f\x8b", "bzip2": rb"BZh\d1AY&SY", "xz": rb"\xfd7zXZ\x00"}

# No decoder gives a lone surrogate, so this mark tells our replacements from those already in the text.
_INVALID = "\udcfd"
_MARK_INVALID = "comparand-mark-invalid"


def _mark_invalid(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return _INVALID * (error.end - error.start), error.end


codecs.register_error(_MARK_INVALID, _mark_invalid)


def compression_of(start: bytes) -> str | None:
    return next((name for name, magic in _COMPRESSIONS.items() if re.match(magic, start)), None)


def byte_chunks(path: Path, tally: Tally) -> Iterator[bytes]:
    """The decompressed content of a file."""
    try:
        with ExitStack() as stack:
            raw = stack.enter_context(path.open("rb"))
            size = os.fstat(raw.fileno()).st_size or 1
            stream: io.BufferedIOBase = raw
            match compression_of(raw.peek(16)):
                case "gzip":
                    stream = stack.enter_context(gzip.GzipFile(fileobj=raw))
                case "bzip2":
                    stream = stack.enter_context(bz2.BZ2File(raw))
                case "xz":
                    stream = stack.enter_context(lzma.LZMAFile(raw))
            while chunk := stream.read(_CHUNK):
                tally.progress = min(raw.tell() / size, 1.0)
                yield chunk
    except EOFError as error:
        raise UnusableError("is cut short: its compressed data ends early. Download or export it again.") from error
    except (OSError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or f"its compressed data is damaged ({error})"
        raise UnusableError(f"cannot be read: {cause}.") from error


@dataclass(frozen=True, slots=True)
class TextFile:
    """A file and its encoding. Each method starts from the beginning."""

    path: Path
    encoding: str

    def chunks(self, tally: Tally) -> Iterator[str]:
        """The text without its byte-order mark, with U+FFFD for each invalid byte."""
        decoder = codecs.getincrementaldecoder(self.encoding)(_MARK_INVALID)

        def decoded(data: bytes) -> str:
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                raise UnusableError(f"cannot be read as {self.encoding}. Name another with --encoding.") from error
            if _INVALID in text:
                tally.replaced_bytes += text.count(_INVALID)
                return text.replace(_INVALID, "\ufffd")
            return text

        chunks = byte_chunks(self.path, tally)
        yield decoded(next(chunks, b"")).lstrip("\ufeff")
        yield from map(decoded, chunks)
        yield decoded(b"")

    def lines(self, tally: Tally) -> Iterator[str]:
        return split_lines(self.chunks(tally))

    def head(self, size: int = HEAD_CHARS) -> tuple[str, bool]:
        """About the first `size` characters, and whether they are the whole text."""
        pieces: list[str] = []
        for chunk in self.chunks(Tally()):
            if size <= 0 and chunk:
                return "".join(pieces), False
            pieces.append(chunk)
            size -= len(chunk)
        return "".join(pieces), True


def split_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Lines with their endings. Only CR and LF end a line: `str.splitlines` would also cut at U+2028 and its kin."""
    pending: list[str] = []
    size = 0
    for chunk in chunks:
        pending.append(chunk)
        if "\n" in chunk or "\r" in chunk:
            lines = io.StringIO("".join(pending), newline="").readlines()
            pending = [] if lines[-1].endswith("\n") else [lines.pop()]
            size = sum(map(len, pending))
            yield from lines
        elif (size := size + len(chunk)) > MAX_RECORD:
            raise UnusableError(f"has a line of more than {MAX_RECORD:,} characters, which is the limit.")
    yield from io.StringIO("".join(pending), newline="")
