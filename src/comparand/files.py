"""Writing and hashing files so that a kill never leaves half of one."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

# The private state of a run. A folder that has it is a run folder.
STATE_FOLDER = ".comparand"
RUN_FILE = re.compile(
    r"report\.html|summary\.json|(comparisons|verdicts)\.(jsonl|csv)|(skipped|corrections)\.csv|catalog\.toml"
    r"|(catalog|verdicts)\.edited(-\d+)?\.(toml|csv|jsonl)"
)
"""The names that comparand gives its files in a run folder."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole and on disk."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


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
