"""`run.json`: what a run was asked for, and which parts make up its tables."""

import hashlib
import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from comparand.catalog.catalog import Catalog
from comparand.catalog.products import Products
from comparand.errors import DamagedError
from comparand.files import write_whole


class Record(BaseModel, frozen=True):
    """A value that is kept as a JSON file."""

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate(json.loads(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError) as error:
            raise DamagedError(f"{path} is missing or damaged.") from error

    @classmethod
    def load_or_none(cls, path: Path) -> Self | None:
        try:
            return cls.load(path)
        except DamagedError:
            return None

    def save(self, path: Path) -> None:
        write_whole(path, json.dumps(self.model_dump()))


class Part(Record, frozen=True):
    """A Parquet file, by its path in the state folder."""

    path: str
    checksum: int

    @classmethod
    def of(cls, state: Path, path: Path) -> Self:
        return cls(path=path.relative_to(state).as_posix(), checksum=_checksum(path))

    def is_intact(self, state: Path) -> bool:
        return (state / self.path).is_file() and _checksum(state / self.path) == self.checksum


class Shard(Record, frozen=True):
    """Consecutive records, from the key `first` on. `parts` has their reviews and, once judged, the other tables."""

    first: int
    records: int
    parts: dict[str, Part]

    def is_intact(self, state: Path) -> bool:
        return all(part.is_intact(state) for part in self.parts.values())


class Source(Record, frozen=True):
    """An input file. `source` is its name in the run, which differs from the `given` path only if that was taken."""

    source: str
    given: str
    digest: str
    format: str
    mapping: dict[str, str]
    notes: list[str]


class Settings(Record, frozen=True):
    """What a run was asked for. Files and the catalog count by their digests. `model` is None if it is not known."""

    files: str
    contents: str
    rivals: list[str]
    catalog: str | None
    product: str | None
    model: str | None
    gate: bool
    min_confidence: float
    reading: dict[str, Any]
    """The reading options that were given."""

    def differences(self, other: "Settings") -> list[str]:
        one, two = ({**each.model_dump(exclude={"reading"}), **each.reading} for each in (self, other))
        keys = [key for key in {**one, **two} if one.get(key) != two.get(key)]
        ignored = {"contents" if "files" in keys else "", "" if self.model and other.model else "model"}
        return [key for key in keys if key not in ignored]


class Addition(Record, frozen=True):
    """What a run last gained: the sources from this number on, and names that it had not looked for."""

    first_source: int
    names: list[str]


class Llm(Record, frozen=True):
    """The model that gave a run its second opinion, and its address."""

    model: str
    url: str


class Manifest(Record, frozen=True):
    format_version: Literal[2] = 2
    settings: Settings
    model: dict[str, Any]
    """Its `name`, `fingerprint` and measured `figures`."""
    version: str
    """The version of comparand that judged the reviews."""
    catalog: Catalog
    """The names that every stored verdict was decided with, and the run's topics."""
    products: Products = Products()
    sources: list[Source]
    shards: list[Shard]
    added: Addition | None = None
    llm: Llm | None = None
    anchors: dict[str, str] = {}
    """For each correction that is older than the run's input, the digest of the review that it was made for."""
    counts: dict[str, Part] = {}
    """The tables `totals` and `unlisted` of a migrated run."""

    def parts(self) -> Iterator[tuple[str, Part]]:
        """Each part, with the name of its table."""
        for shard in self.shards:
            yield from shard.parts.items()
        yield from self.counts.items()


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def input_digests(files: Sequence[tuple[str, str]]) -> dict[str, str]:
    """`files` and `contents` of `Settings`, for each file's path as given and its digest."""
    return {"files": digest([path for path, _ in files]), "contents": digest([content for _, content in files])}


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
