"""Writing and hashing files so that a kill never leaves half of one."""

import errno
import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from comparand.errors import ComparandError, InputError

# The private state of a run. A folder that has it is a run folder.
STATE_FOLDER = ".comparand"
RUN_FILE = re.compile(
    r"report\.html|summary\.json|(comparisons|verdicts)\.(jsonl|csv)|(skipped|corrections)\.csv|catalog\.toml"
    r"|(catalog|verdicts)\.edited(-\d+)?\.(toml|csv|jsonl)"
)
"""The names that comparand gives its files in a run folder."""


# Legal in JSON, but UTF-8 cannot hold a lone surrogate, and the rest end a line or act on a terminal.
_TO_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NOT_WRITABLE = (errno.EROFS, errno.EACCES, errno.EPERM)


@contextmanager
def replacing_path(path: Path) -> Iterator[Path]:
    """A path whose file takes the place of `path` only once it is whole and on disk. Writers do not collide."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.partial")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole and on disk."""
    with replacing_path(path) as partial, partial.open("wb") as file:
        yield file


@contextmanager
def disk_errors(folder: object, *, wrong_call: bool = False) -> Iterator[None]:
    """Turn a full or read-only disk into a sentence. With `wrong_call`, a read-only one is an `InputError`."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            cause = "a file is larger than the system allows" if error.errno == errno.EFBIG else "the disk is full"
            raise ComparandError(
                f"Cannot write in {folder}: {cause}. Make room and try again: the finished work is kept."
            ) from error
        if error.errno in _NOT_WRITABLE:
            cause = "the disk is read-only" if error.errno == errno.EROFS else "permission is denied"
            raise (InputError if wrong_call else ComparandError)(
                f"Cannot write in {folder}: {cause}. Close any program that has its files open, or use another folder."
            ) from error
        raise


def json_line(value: object) -> bytes:
    """JSON in UTF-8, with a final newline and no other line break of any kind."""
    text = json.dumps(value, ensure_ascii=False, check_circular=False)
    return _TO_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode() + b"\n"


def write_whole(path: Path, content: str | bytes) -> None:
    """Write all of `content` (text as UTF-8) or nothing."""
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def user_cache() -> Path:
    """Where comparand keeps what it downloads or builds."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "comparand"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
