"""Finding the files in the folders that a user names."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from comparand.errors import InputError
from comparand.files import RUN_FILE, STATE_FOLDER

_IGNORED_PREFIXES = (".", "~$")  # hidden files, and the locks of open Office documents
_IGNORED_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "_success"}
_APP_ID = re.compile(
    r"https?://.+|(?:id)?\d{6,}|B0[0-9A-Z]{8}"
    r"|(?:(?:com|org|net)|[a-z]{2,3}\.\w+)(?:\.\w+)+(?<!\.[ct]sv|\.txt|\.xml|xlsx|json|sonl|quet)(?<!\.gz)"
)


def find_files(paths: Sequence[str]) -> list[str]:
    """`paths` as given, with each folder replaced by the files under it, sorted.

    Hidden files, Office lock files and the files that comparand wrote in a run folder are passed over.
    """
    files: list[str] = []
    for path in paths:
        if _APP_ID.fullmatch(path) and not os.path.lexists(path):
            raise InputError(
                f"{path} is not a file. comparand reads exported reviews, and does not fetch them by an app's id or "
                "address. docs/exports.md shows how to get an export."
            )
        try:
            found = list(_files_under(path, set())) if path not in ("", "-") and Path(path).is_dir() else [path]
        except OSError as error:
            raise InputError(f"{error.filename or path} cannot be opened: {error.strerror}.") from error
        if not found:
            raise InputError(f"{path} is a folder with no review files in it.")
        files += found
    return files


def _files_under(folder: str, visited: set[Path]) -> Iterator[str]:
    real = Path(folder).resolve()
    if real in visited:
        return
    visited.add(real)
    holds_run = (real / STATE_FOLDER).is_dir()
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith(_IGNORED_PREFIXES) or entry.name.lower() in _IGNORED_NAMES:
            continue
        if entry.is_dir():
            yield from _files_under(entry.path, visited)
        elif entry.is_file() and not (holds_run and RUN_FILE.fullmatch(entry.name)):
            yield entry.path
