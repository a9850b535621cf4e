"""Records to compressed JSON and back, for the files that only comparand reads.

A dataclass is stored as the list of its values, so a change to the fields of a record is a new `FORMAT_VERSION`.
"""

import dataclasses
import datetime
import gzip
import json
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cache
from operator import attrgetter
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from comparand.errors import ComparandError
from comparand.files import write_whole

FORMAT_VERSION = 1


class DamagedError(ComparandError):
    """A file of a run's private state is missing, or is not what comparand wrote."""


def pack(value: object) -> bytes:
    """One line of JSON as one gzip member. Members joined end to end are a file that `unpack_all` reads."""
    line = json.dumps(value, default=_plain, ensure_ascii=False, check_circular=False, separators=(",", ":")) + "\n"
    return gzip.compress(line.encode(errors="surrogatepass"), compresslevel=1, mtime=0)


def store(path: Path, *values: object) -> None:
    """Write all of `values` or nothing, even if a worker that was given up for dead writes the same file."""
    own = path.with_name(f"{path.name}.{uuid.uuid4().hex}")
    write_whole(own, b"".join(map(pack, values)))
    own.replace(path)


def unpack_all(path: Path) -> Iterator[Any]:
    """The values in a file, one at a time."""
    try:
        with gzip.open(path) as file:
            for line in file:
                yield json.loads(line.decode(errors="surrogatepass"))
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
        raise damaged(path) from error


def unpack(path: Path, count: int = 1) -> list[Any]:
    """The `count` values that were stored in a file."""
    values = list(unpack_all(path))
    if len(values) != count:
        raise damaged(path)
    return values


def damaged(path: Path) -> DamagedError:
    return DamagedError(f"{path} is missing or damaged. Run 'comparand analyze' again with --overwrite.")


@cache
def restorer(kind: Any) -> Callable[[Any], Any]:
    """The function that makes a `kind` of the plain values that `unpack` gives."""
    if dataclasses.is_dataclass(kind):
        return _record_restorer(kind)
    if get_origin(kind) is UnionType:
        (present,) = (each for each in get_args(kind) if each is not NoneType)
        inner = restorer(present)
        return inner if inner is _same else lambda value: None if value is None else inner(value)
    if get_origin(kind) is tuple:
        item = restorer(get_args(kind)[0])
        return lambda values: tuple(map(item, values))
    if kind is datetime.date:
        return datetime.date.fromisoformat
    return kind if isinstance(kind, type) and issubclass(kind, Enum) else _same


def _record_restorer(kind: Any) -> Callable[[Iterable[Any]], Any]:
    names, hints = _names(kind), get_type_hints(kind)
    converted = [(name, restorer(hints[name])) for name in names if restorer(hints[name]) is not _same]

    def restore(values: Iterable[Any]) -> Any:
        given = dict(zip(names, values, strict=True))
        for name, convert in converted:
            given[name] = convert(given[name])
        return kind(**given)

    return restore


def _same(value: Any) -> Any:
    return value


@cache
def _names(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind))


@cache
def _values(kind: Any) -> Callable[[Any], object]:
    return attrgetter(*_names(kind))


def _plain(value: Any) -> object:
    if isinstance(value, datetime.date):
        return value.isoformat()
    kind: type = type(value)
    return _values(kind)(value)
