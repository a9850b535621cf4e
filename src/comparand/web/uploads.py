"""The files that wait for an analysis."""

import filecmp
import re
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from comparand.errors import InputError
from comparand.files import disk_errors

LARGEST_UPLOAD = 4 * 2**30
_LONGEST_NAME = 200
# A name that is a path on any system, or that stands for standard input.
_UNFIT_NAME = re.compile(r"[/\\\x00-\x1f\x7f]|^[A-Za-z]:|^[-. ]*$")


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("*"))

    def path(self, name: str) -> Path:
        if name not in self.names():
            raise HTTPException(404, f"No file named “{name}” is waiting.")
        return self.folder / name

    @asynccontextmanager
    async def receiving(self, name: str, request: Request) -> AsyncIterator[Path]:
        """Stream the request's body to a temporary file, for `keep`. An upload that breaks off leaves nothing."""
        if _UNFIT_NAME.search(name) or len(name.encode()) > _LONGEST_NAME:
            raise InputError(f"“{name:.80}” cannot be a file's name here. Give the file a short, plain one.")
        _check_size(name, int(request.headers.get("content-length", 0)))
        partial, size = self.folder.with_name(f"{uuid.uuid4().hex}.partial"), 0
        try:
            with disk_errors(self.folder):
                self.folder.mkdir(parents=True, exist_ok=True)
                async with await anyio.open_file(partial, "wb") as file:
                    async for chunk in request.stream():
                        _check_size(name, size := size + len(chunk))
                        await file.write(chunk)
            yield partial
        except ClientDisconnect:
            raise InputError(f"The upload of {name} broke off.") from None
        finally:
            partial.unlink(missing_ok=True)

    def keep(self, name: str, received: Path) -> None:
        """Another file of the same name is never replaced: this one becomes "reviews (2).csv"."""
        stem, dot, extensions = name.partition(".")
        for number in count(1):
            path = self.folder / (f"{stem} ({number}){dot}{extensions}" if number > 1 else name)
            if not path.exists() or filecmp.cmp(path, received, shallow=False):
                received.replace(path)
                return


def _check_size(name: str, size: int) -> None:
    if size > LARGEST_UPLOAD:
        limit = f"{LARGEST_UPLOAD / 2**30:g} GB"
        raise HTTPException(413, f"{name} is larger than {limit}. Compress or split it, or use the command line.")
