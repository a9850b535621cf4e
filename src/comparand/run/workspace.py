"""The folder in which one job writes its parts: reviews cut into shards, and what each shard gave.

A shard's content depends on the input files alone, and each file is written whole or not at all. So any worker may do
any shard, twice if need be, and a resumed job ends as an uninterrupted one does. Work that is found damaged is redone.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from comparand.reading.options import ReadOptions
from comparand.reading.reader import ReviewFile
from comparand.records import Review, Skipped, SkipReason
from comparand.run.inputs import Input
from comparand.store import duplicates
from comparand.store.database import Connection, Row, scan, scratch, tuples
from comparand.store.manifest import Record, Shard, Source
from comparand.store.rows import read_records, review_row
from comparand.store.schema import TABLES
from comparand.store.store import write_parts

SHARD_RECORDS = 2_000
SHARD_CHARACTERS = 600_000

Advance = Callable[[float], None]


@dataclass(frozen=True, slots=True)
class Group:
    """Consecutive files for one worker to read, the first of which is the run's source `number`."""

    number: int
    inputs: tuple[Input, ...]
    options: ReadOptions
    product: str | None
    among_others: bool
    """Whether the job has several files, of which some may then hold no review text."""

    @property
    def size(self) -> int:
        return sum(each.size for each in self.inputs)


class Contents(Record, frozen=True):
    """How a group's files were read, and their shards."""

    sources: list[Source]
    shards: list[Shard]
    textless: list[str]
    """For each file that has no review text, the error that it would give alone."""


@dataclass(frozen=True, slots=True)
class Workspace:
    state: Path
    name: str

    @property
    def path(self) -> Path:
        return self.state / self.name

    @property
    def duplicates(self) -> Path:
        return self.path / "duplicates.parquet"

    def read(self, group: Group, advance: Advance = lambda _: None) -> None:
        """Cut the group's files into shards. `advance` is told of the bytes read, as they are read."""
        contents = Contents(sources=[], shards=[], textless=[])
        with scratch() as connection:
            for rows in _cut(_rows(group, contents, advance)):
                first = rows[0]["review"]
                parts = write_parts(connection, self.state, self.path / _name(first), {"reviews": rows})
                contents.shards.append(Shard(first=first, records=len(rows), parts=parts))
        contents.save(self.path / f"{group.number}.read.json")

    def contents(self, group: Group) -> Contents | None:
        """None unless the group has been read."""
        found = Contents.load_or_none(self.path / f"{group.number}.read.json")
        return found if found and all(shard.is_intact(self.state) for shard in found.shards) else None

    def records(self, connection: Connection, shard: Shard) -> list[tuple[int, Review | Skipped, str | None]]:
        """Each record's key, the record, and which earlier review it repeats, if any."""
        query = f"FROM {scan([self.duplicates], duplicates.COLUMNS)} WHERE review >= ? AND review < ?"
        repeats = dict(tuples(connection, query, [shard.first, shard.first + shard.records]))
        table = scan([self.state / shard.parts["reviews"].path], TABLES["reviews"])
        return [(key, record, repeats.get(key)) for key, record in read_records(connection, table)]

    def reviews(self, shards: Iterable[Shard], advance: Advance = lambda _: None) -> Iterator[Review]:
        """The reviews to be judged."""
        with scratch() as connection:
            for shard in shards:
                records = self.records(connection, shard)
                yield from (record for _, record, repeats in records if isinstance(record, Review) and not repeats)
                advance(shard.records)

    def finish(self, connection: Connection, shard: Shard, tables: dict[str, list[Row]]) -> None:
        parts = write_parts(connection, self.state, self.path / _name(shard.first), tables)
        shard.model_copy(update={"parts": shard.parts | parts}).save(self._mark(shard))

    def finished(self, shard: Shard) -> Shard | None:
        """The shard with the parts that this job judged; None until it has."""
        found = Shard.load_or_none(self._mark(shard))
        return found if found and found.is_intact(self.state) else None

    def _mark(self, shard: Shard) -> Path:
        return self.path / f"{_name(shard.first)}.judged.json"


def duplicate(review: Review, detail: str) -> Skipped:
    return Skipped(review.source, review.row, SkipReason.DUPLICATE, detail)


def _name(key: int) -> str:
    return f"{key >> 32}-{key & 0xFFFFFFFF}"


def _rows(group: Group, contents: Contents, advance: Advance) -> Iterator[Row]:
    """The records of the group's files. How each was read is added to `contents` once it is known in full."""
    key = group.number << 32
    for number, each in enumerate(group.inputs, group.number):
        file = ReviewFile(str(each.path), group.options, source=each.source, among_others=group.among_others)
        reported = 0.0
        for count, record in enumerate(file, 1):
            if group.product and isinstance(record, Review):
                record = replace(record, product=group.product)
            yield review_row(key, number, record)
            key += 1
            if count % SHARD_RECORDS == 0:
                progress = file.progress
                advance((progress - reported) * each.size)
                reported = progress
        advance((1 - reported) * each.size)
        each.check_unchanged()
        names = {"source": each.source, "given": each.given, "digest": each.digest}
        contents.sources.append(Source(**names, format=file.format, mapping=dict(file.mapping), notes=list(file.notes)))
        if file.lack_of_text:
            contents.textless.append(str(file.lack_of_text))


def _cut(rows: Iterable[Row]) -> Iterator[Sequence[Row]]:
    shard: list[Row] = []
    characters = 0
    for row in rows:
        shard.append(row)
        characters += row.get("characters", 0)
        if len(shard) >= SHARD_RECORDS or characters >= SHARD_CHARACTERS:
            yield shard
            shard, characters = [], 0
    if shard:
        yield shard
