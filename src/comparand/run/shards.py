"""An unfinished run's reviews, cut into shards, and what each shard gave.

A shard's content depends on the input files alone, and each file here is written whole or not at all. So any worker
may do any shard, twice if need be, and a resumed run ends as an uninterrupted one does.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from comparand.judging.results import JudgedReview
from comparand.reading.options import ReadOptions
from comparand.reading.reader import ReviewFile
from comparand.records import Review, Skipped, SkipReason
from comparand.run.duplicates import Print, print_of, remembering
from comparand.run.inputs import Input
from comparand.run.packing import restorer, store, unpack
from comparand.summary.tally import Tally

SHARD_RECORDS = 2_000
SHARD_CHARACTERS = 600_000


@dataclass(frozen=True, slots=True)
class Shard:
    name: str
    records: int


@dataclass(frozen=True, slots=True)
class Group:
    """Consecutive files for one worker to read."""

    number: int
    inputs: tuple[Input, ...]
    options: ReadOptions
    among_others: bool = False
    """Whether the run has several files, of which some may then hold no review text."""

    @property
    def size(self) -> int:
        return sum(each.size for each in self.inputs)


@dataclass(frozen=True, slots=True)
class Workspace:
    """The folder of one call's shards."""

    path: Path

    def read(self, group: Group, advance: Callable[[float], None] = lambda _: None) -> None:
        """Cut the group's files into shards. `advance` is told of the bytes read, as they are read."""
        sources: list[dict[str, Any]] = []
        shards: list[Shard] = []
        for records in _cut(_records(group, sources, advance)):
            shard = Shard(f"{group.number}-{len(shards)}", len(records))
            prints = (print_of(position, each) for position, each in enumerate(records) if isinstance(each, Review))
            store(self._file(shard, "records"), [(isinstance(each, Review), each) for each in records])
            store(self._file(shard, "prints"), [each for each in prints if each])
            shards.append(shard)
        store(self._index(group), sources, shards)

    def is_read(self, group: Group) -> bool:
        return self._index(group).exists()

    def contents(self, groups: Iterable[Group]) -> tuple[list[dict[str, Any]], list[Shard]]:
        """How each file of `groups` was read, and their shards, in input order."""
        sources, shards = [], []
        for group in groups:
            files, pieces = unpack(self._index(group), 2)
            sources += files
            shards += [Shard(*piece) for piece in pieces]
        return sources, shards

    def mark_duplicates(self, shards: Iterable[Shard], product_of: Callable[[str | None], str | None]) -> None:
        """Go through all the shards in order, and note in each the reviews that `records` is to give as skipped."""
        with remembering(self.path / "seen.sqlite", product_of) as seen:
            for shard in shards:
                (prints,) = unpack(self._file(shard, "prints"))
                if repeats := seen.repeats([Print(*each) for each in prints]):
                    store(self._file(shard, "repeats"), list(repeats.items()))
                else:
                    self._file(shard, "repeats").unlink(missing_ok=True)

    def records(self, shard: Shard) -> list[Review | Skipped]:
        review, skipped = restorer(Review), restorer(Skipped)
        (stored,) = unpack(self._file(shard, "records"))
        records = [review(values) if is_review else skipped(values) for is_review, values in stored]
        if self._file(shard, "repeats").exists():
            for position, detail in unpack(self._file(shard, "repeats"))[0]:
                repeat = records[position]
                records[position] = Skipped(repeat.source, repeat.row, SkipReason.DUPLICATE, detail)
        return records

    def reviews(self, shards: Iterable[Shard]) -> Iterator[Review]:
        for shard in shards:
            yield from (each for each in self.records(shard) if isinstance(each, Review))

    def finish(self, shard: Shard, outcomes: Sequence[JudgedReview | Skipped]) -> None:
        """Keep a shard's outcomes: whole where they compare anything or were skipped, and otherwise only counted."""
        tally = Tally()
        findings = [each for each in outcomes if isinstance(each, JudgedReview)]
        for finding in findings:
            tally.add(finding)
        skipped = [each for each in outcomes if isinstance(each, Skipped)]
        store(self._file(shard, "outcome"), tally.to_json(), [each for each in findings if each.comparisons], skipped)

    def is_finished(self, shard: Shard) -> bool:
        return self._file(shard, "outcome").exists()

    def outcome(self, shard: Shard) -> tuple[Tally, list[Any], list[Any]]:
        """A finished shard's tally, and its findings and skipped records as plain values."""
        tally, findings, skipped = unpack(self._file(shard, "outcome"), 3)
        return Tally.from_json(tally), findings, skipped

    def _file(self, shard: Shard, kind: str) -> Path:
        return self.path / f"{shard.name}.{kind}.gz"

    def _index(self, group: Group) -> Path:
        return self.path / f"{group.number}.index.gz"


def _records(
    group: Group, sources: list[dict[str, Any]], advance: Callable[[float], None]
) -> Iterator[Review | Skipped]:
    """The records of the group's files. How each was read is added to `sources` once it is known in full."""
    for each in group.inputs:
        file = ReviewFile(str(each.path), group.options, source=each.source, among_others=group.among_others)
        reported = 0.0
        for count, record in enumerate(file, 1):
            yield record
            if count % SHARD_RECORDS == 0:
                progress = file.progress
                advance((progress - reported) * each.size)
                reported = progress
        advance((1 - reported) * each.size)
        each.check_unchanged()
        sources.append(
            {"source": each.source, "format": file.format, "mapping": dict(file.mapping), "notes": list(file.notes)}
            | ({"lack": str(file.lack_of_text)} if file.lack_of_text else {})
        )


def _cut(records: Iterable[Review | Skipped]) -> Iterator[list[Review | Skipped]]:
    shard: list[Review | Skipped] = []
    characters = 0
    for record in records:
        shard.append(record)
        if isinstance(record, Review):
            characters += len(record.text) + len(record.title) + len(record.pros) + len(record.cons)
        if len(shard) >= SHARD_RECORDS or characters >= SHARD_CHARACTERS:
            yield shard
            shard, characters = [], 0
    if shard:
        yield shard
