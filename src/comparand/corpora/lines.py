"""Reading a labelled file so that every fault names the file and the line."""

import codecs
import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from comparand.errors import InputError


@contextmanager
def at_line(path: Path, number: int) -> Iterator[None]:
    """Report a `ValueError` raised inside as a fault of this line."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{path}, line {number}: {error}") from error


def read_text(path: Path) -> str:
    try:
        content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {number}: not UTF-8. Save the file as UTF-8.") from error


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line and its 1-based number. Unlike in `str.splitlines`, only a line feed ends a line."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        yield number, line.rstrip("\r")


def numbered_rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each record of a CSV file that must have `columns`, and the line on which it starts."""
    reader = csv.reader(io.StringIO(read_text(path), newline=""), strict=True)
    number = 1
    try:
        header = next(reader, [])
        if missing := [column for column in columns if column not in header]:
            raise InputError(f"{path}, line 1: no column named {', '.join(missing)} among: {', '.join(header)}.")
        number = reader.line_num + 1
        for cells in reader:
            if len(cells) == len(header):
                yield number, dict(zip(header, cells, strict=True))
            elif cells:
                raise InputError(f"{path}, line {number}: {len(cells)} fields, but the header has {len(header)}.")
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: broken CSV ({error}). Check its quotation marks.") from error
