"""A finished analysis in its compact form: all that the outputs are made from, with neither model nor input."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.files import replacing
from comparand.judging.results import JudgedReview
from comparand.records import Skipped
from comparand.run.exports import encodable
from comparand.run.folder import CATALOG
from comparand.run.packing import damaged, pack, restorer, store, unpack, unpack_all
from comparand.run.shards import SHARD_RECORDS, Shard, Workspace
from comparand.summary.summary import with_topics
from comparand.summary.tally import Tally

_FINDINGS = "findings.jsonl.gz"
_SKIPPED = "skipped.jsonl.gz"
_TOTALS = "totals.jsonl.gz"


@dataclass(frozen=True)
class Results:
    path: Path

    @classmethod
    def gather(
        cls, path: Path, workspace: Workspace, shards: Iterable[Shard], catalog: Catalog, facts: dict[str, Any]
    ) -> "Results":
        """Join the shards' outcomes in input order. The folder `path` appears whole or not at all."""
        draft = cls(workspace.path / "results")
        draft.path.mkdir(exist_ok=True)
        tally, read, restore = Tally(), 0, restorer(Skipped)
        reasons: Counter[str] = Counter()
        with replacing(draft.path / _FINDINGS) as all_findings, replacing(draft.path / _SKIPPED) as all_skipped:
            for shard in shards:
                counted, findings, skipped = workspace.outcome(shard)
                tally.merge(counted)
                read += shard.records
                reasons.update(restore(each).reason.value for each in skipped)
                all_findings.write(pack(findings))
                all_skipped.write(pack(skipped))
        reviews = {"read": read, "analyzed": read - reasons.total(), "skipped": dict(sorted(reasons.items()))}
        store(draft.path / _TOTALS, tally.to_json(), {"reviews": reviews, **facts, "searched": catalog.products})
        savable(with_topics(catalog, draft.findings())).save(draft.path / CATALOG)
        draft.path.rename(path)
        return cls(path)

    def check(self) -> None:
        """Raise `DamagedError` unless the files are whole. Each holds one line for each shard."""
        reviews = self.totals()[1]["reviews"]
        skipped = [len(shard) for shard in unpack_all(self.path / _SKIPPED)]
        if sum(skipped) != reviews["read"] - reviews["analyzed"] or len(skipped) * SHARD_RECORDS < reviews["read"]:
            raise damaged(self.path / _SKIPPED)
        if sum(1 for _ in unpack_all(self.path / _FINDINGS)) != len(skipped):
            raise damaged(self.path / _FINDINGS)

    def findings(self) -> Iterator[JudgedReview]:
        """The reviews that compare anything."""
        for shard in unpack_all(self.path / _FINDINGS):
            yield from map(restorer(JudgedReview), shard)

    def skipped(self) -> Iterator[Skipped]:
        for shard in unpack_all(self.path / _SKIPPED):
            yield from map(restorer(Skipped), shard)

    def totals(self) -> tuple[Tally, dict[str, Any]]:
        """The tally of all analysed reviews, and the facts of the run."""
        tally, facts = unpack(self.path / _TOTALS, 2)
        return Tally.from_json(tally), facts

    def catalog(self) -> Catalog:
        """The catalog that the run used, with its topics."""
        return Catalog.load(self.path / CATALOG)


def savable(catalog: Catalog) -> Catalog:
    """Words taken from reviews may hold a lone surrogate, which TOML cannot."""
    tables = (catalog.products, catalog.families, catalog.topics)
    return Catalog(*({encodable(name): [*map(encodable, words)] for name, words in each.items()} for each in tables))
