"""`corrections.csv`: the user's file, which may have been through Excel and may have columns of their own."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields

import chardet
from filelock import FileLock, Timeout

from comparand.errors import ComparandError, InputError
from comparand.files import disk_errors, write_whole
from comparand.run.exports import cell
from comparand.run.folder import CORRECTIONS, RunFolder
from comparand.store.corrections import Correction

COLUMNS = [field.name for field in fields(Correction)]
_LOCK_SECONDS = 30
# The apostrophe that keeps a spreadsheet from running a cell as a formula.
_GUARD = re.compile(r"^'(?=[=+\-@＝＋－＠])")


@dataclass
class CorrectionsFile:
    header: list[str]
    rows: list[list[str]]
    delimiter: str = ","

    @classmethod
    def read(cls, folder: RunFolder) -> "CorrectionsFile":
        path = folder.path / CORRECTIONS
        try:
            content = path.read_bytes() if path.exists() else b""
            encoding = chardet.detect(content, prefer_superset=True, max_bytes=len(content) or 1)["encoding"]
            text = re.sub(r"^sep=.\r?\n", "", content.decode(encoding or "utf-8").removeprefix("\ufeff"))
            delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
            lines = [row for row in _parsed(text, delimiter) if any(map(str.strip, row))]
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except (UnicodeError, LookupError, csv.Error) as error:
            raise InputError(f"{path} is not a CSV file. Save it as CSV UTF-8.") from error
        header, *rows = lines or [COLUMNS]
        file = cls(header, rows, delimiter)
        if missing := [name for name in COLUMNS if name not in file._names()]:
            raise InputError(f"{path} has no column {missing[0]!r}. Its first line must name {', '.join(COLUMNS)}.")
        return file

    def corrections(self) -> list[Correction]:
        places = [self._names().index(name) for name in COLUMNS]
        padded = (row + [""] * len(self.header) for row in self.rows)
        return [Correction(*(_GUARD.sub("", row[place].strip()) for place in places)) for row in padded]

    def replace(self, unwanted: Collection[Correction], correction: Correction | None) -> None:
        """Remove the rows of `unwanted`. `correction` goes last, with the user's own cells of the last of those."""
        pairs, names = list(zip(self.rows, self.corrections(), strict=True)), self._names()
        self.rows = [row for row, each in pairs if each not in unwanted]
        if correction:
            before = next((row for row, each in reversed(pairs) if each in unwanted), [])
            new = before + [""] * (len(names) - len(before))
            for name, value in zip(COLUMNS, astuple(correction), strict=True):
                new[names.index(name)] = str(cell(value))
            self.rows.append(new)

    def _names(self) -> list[str]:
        return [name.strip().lower() for name in self.header]


def _parsed(text: str, delimiter: str) -> list[list[str]]:
    lines = list(io.StringIO(text, newline=None))
    try:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        # A stray quotation mark in a typed note must not swallow the rows after it.
        return [next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True)) for line in lines]


@contextmanager
def edit_lock(folder: RunFolder) -> Iterator[None]:
    """Wait for whoever else is changing the corrections or the catalog, and keep them out meanwhile."""
    try:
        with disk_errors(folder.path), FileLock(folder.state / "corrections.lock", timeout=_LOCK_SECONDS):
            yield
    except Timeout:
        raise ComparandError(f"Another comparand is editing the run in {folder.path}. Try again.") from None


@contextmanager
def editing(folder: RunFolder) -> Iterator[CorrectionsFile]:
    """Read the file, and write it back if it was changed, while other writers wait."""
    with edit_lock(folder):
        file = CorrectionsFile.read(folder)
        before = list(file.rows)
        yield file
        if file.rows != before:
            text = io.StringIO(newline="")
            csv.writer(text, delimiter=file.delimiter).writerows([file.header, *file.rows])
            write_whole(folder.path / CORRECTIONS, text.getvalue().encode("utf-8-sig"))
