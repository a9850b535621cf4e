"""The work on a shard, and what an engine that spreads it must offer."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Protocol

from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder
from comparand.model.runtime import usable_cores
from comparand.records import Review, Skipped, SkipReason
from comparand.run.analysis import Analysis, Judge, Names
from comparand.run.workspace import Advance, Group, Workspace, duplicate
from comparand.store.database import Connection, Row, rows, scan, scratch
from comparand.store.edits import CatalogEdit
from comparand.store.manifest import Shard
from comparand.store.rows import JudgedRows
from comparand.store.schema import JUDGED_TABLES, TABLES

# A shard is judged in batches of about this many characters, so that progress shows and a run can be stopped.
_FIRST_BATCHES, _BATCH = (4_000, 12_000, 32_000), 64_000


@dataclass
class Worker:
    """Finishes the shards that it is given, one after another.

    With `earlier`, the names that a shard's present verdicts were decided with, it keeps the verdicts of the reviews
    that mention no product whose entry has changed.
    """

    workspace: Workspace
    analysis: Analysis
    names: Names
    earlier: Names | None = None
    threads: int | None = None

    def finish(self, shard: Shard, advance: Advance = lambda _: None) -> Shard:
        """`advance` is told of the records done, as they are done."""
        judged, waiting, kept = JudgedRows(), list[tuple[int, Review]](), set[int]()
        with scratch() as connection:
            before = self._judged_before(connection, shard)
            outcomes = {row["review"]: row for row in before.get("outcomes", ())}
            for key, record, repeats in self.workspace.records(connection, shard):
                if isinstance(record, Skipped):
                    judged.skip(key, record, None)
                    continue
                product = self._canonical(record.source, record.product)
                if repeats:
                    judged.skip(key, duplicate(record, repeats), product)
                elif key in outcomes and self._still_holds(record, outcomes[key]):
                    kept.add(key)
                    outcomes[key]["product"] = product
                else:
                    waiting.append((key, replace(record, product=product)))
            advance(shard.records - len(waiting))
            self._judge_into(judged, waiting, advance)
            for table, content in judged.tables.items():
                content += (row for row in before.get(table, ()) if row["review"] in kept)
                content.sort(key=lambda row: row["review"])
            self.workspace.finish(connection, shard, judged.tables)
        return shard

    def _judge_into(self, judged: JudgedRows, waiting: Sequence[tuple[int, Review]], advance: Advance) -> None:
        """Two batches are under way at once, so that one is parsed while the encoder reads the other."""
        if not (batches := list(_batches(waiting, self._batch_sizes))):
            return
        pool = ThreadPoolExecutor(min(2, self.threads or usable_cores()))
        try:
            results = pool.map(self._judge, ([review for _, review in batch] for batch in batches))
            for batch, outcomes in zip(batches, results, strict=True):
                for (key, review), outcome in zip(batch, outcomes, strict=True):
                    if isinstance(outcome, Skipped):
                        judged.skip(key, outcome, review.product)
                    else:
                        judged.add(key, outcome)
                advance(len(batch))
        finally:
            pool.shutdown(cancel_futures=True)

    def _judged_before(self, connection: Connection, shard: Shard) -> dict[str, list[Row]]:
        if self.earlier is None or "outcomes" not in shard.parts:
            return {}
        paths = {table: self.workspace.state / shard.parts[table].path for table in JUDGED_TABLES}
        return {table: list(rows(connection, f"FROM {scan([path], TABLES[table])}")) for table, path in paths.items()}

    def _still_holds(self, review: Review, outcome: Row) -> bool:
        newly_named = outcome["product"] is None and self._canonical(review.source, review.product) is not None
        if outcome["skip_reason"] == SkipReason.DUPLICATE or newly_named:
            return False
        return not any(finder.find(text) for text in review.fields().values() for finder in self._changed_names)

    @cached_property
    def _batch_sizes(self) -> Iterator[int]:
        return chain(_FIRST_BATCHES, repeat(_BATCH))

    # The model loads with the first batch, so a bad one fails a shard with its own message, not a worker's launch.
    @cached_property
    def _judge(self) -> Judge:
        return self.analysis.start(self.names.catalog, self.threads)

    @cached_property
    def _canonical(self) -> Callable[[str | None, str | None], str | None]:
        return self.names.canonical()

    @cached_property
    def _changed_names(self) -> list[NameFinder]:
        """Finders of the changed products under each catalog. With no ordinary words, they accept the most typos."""
        edit = CatalogEdit((self.earlier or self.names).catalog, self.names.catalog)
        entries = (
            {k: v for k, v in each.products.items() if k in edit.changed} for each in (edit.searched, edit.catalog)
        )
        return [NameFinder(Catalog(products), frozenset()) for products in entries]


def _batches(reviews: Sequence[tuple[int, Review]], sizes: Iterator[int]) -> Iterator[list[tuple[int, Review]]]:
    batch: list[tuple[int, Review]] = []
    characters, limit = 0, next(sizes)
    for key, review in reviews:
        batch.append((key, review))
        characters += sum(map(len, review.fields().values()))
        if characters >= limit:
            yield batch
            batch, characters, limit = [], 0, next(sizes)
    if batch:
        yield batch


class Engine(Protocol):
    """Where the work runs. No engine has any bearing on the results."""

    def read(self, workspace: Workspace, groups: Sequence[Group], advance: Advance) -> None:
        """Have each group read into the workspace, and tell `advance` of the bytes read."""

    def discover(
        self,
        workspace: Workspace,
        shards: Sequence[Shard],
        analysis: Analysis,
        known: Names | str | None,
        advance: Advance,
    ) -> Names:
        """Run `Analysis.discover` on the shards' reviews. `advance` is told now and then that the work goes on."""

    def judge(self, worker: Worker, shards: Sequence[Shard], advance: Advance, finished: Callable[[], None]) -> None:
        """Have copies of `worker` finish the shards, in any order. Tell `advance` of records, `finished` of shards."""
