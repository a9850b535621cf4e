"""The files of an analysis: pinned by their content, and grouped for reading."""

import os
import shutil
import stat
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from comparand.errors import InputError
from comparand.files import sha256
from comparand.text.markup import without_surrogates

STDIN = "-"
# Small files are read together, so that a folder of thousands does not become thousands of tiny shards.
_GROUP_BYTES = 16 * 2**20


@dataclass(frozen=True, slots=True)
class Input:
    """A file as it was when the run began. `given` is its path as given, `source` its name in the run."""

    source: str
    given: str
    path: Path
    size: int
    modified: int
    digest: str

    def check_unchanged(self) -> None:
        now = self.path.stat()
        if (now.st_size, now.st_mtime_ns) != (self.size, self.modified):
            raise InputError(f"{self.source} changed while it was being read. Run again once it is complete.")


def pin(sources: Sequence[str], spool: Path) -> list[Input]:
    """Hash each file. Standard input and pipes can be read only once, so they are first copied into `spool`."""
    if sources.count(STDIN) > 1:
        raise InputError("Standard input can be read only once: give - a single time.")
    inputs = []
    for index, source in enumerate(sources):
        path = Path(source) if _is_plain_file(source) else _copied(source, spool / str(index))
        before = path.stat()
        name = without_surrogates(source)
        inputs.append(Input(name, name, path.absolute(), before.st_size, before.st_mtime_ns, sha256(path)))
    return inputs


def grouped(inputs: Sequence[Input]) -> list[tuple[Input, ...]]:
    """Consecutive files, in the groups that one worker reads. The groups depend on the files alone."""
    groups: list[list[Input]] = []
    room = 0
    for each in inputs:
        if not groups or each.size > room:
            groups.append([])
            room = _GROUP_BYTES
        groups[-1].append(each)
        room -= each.size
    return [tuple(group) for group in groups]


def _is_plain_file(source: str) -> bool:
    if source == STDIN:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("- stands for standard input, but nothing is piped in. Name a file instead.")
        return False
    try:
        mode = os.stat(source).st_mode  # noqa: PTH116 (Path would read "" as ".")
        if stat.S_ISREG(mode):
            Path(source).open("rb").close()
    except OSError as error:
        raise InputError(f"{source or 'An empty file name'} cannot be opened: {error.strerror}.") from error
    if not (stat.S_ISREG(mode) or stat.S_ISFIFO(mode)):
        raise InputError(f"{source} is neither a file nor a pipe.")
    # /dev/stdin may be a plain file here, but it is another file in a worker process.
    return stat.S_ISREG(mode) and not source.startswith(("/dev/stdin", "/dev/fd/"))


def _copied(source: str, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / ("stdin" if source == STDIN else Path(source).name)
    with path.open("wb") as copy:
        if source == STDIN:
            shutil.copyfileobj(sys.stdin.buffer, copy)
        else:
            with Path(source).open("rb") as pipe:
                shutil.copyfileobj(pipe, copy)
    return path
