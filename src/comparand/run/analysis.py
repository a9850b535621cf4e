"""The work on a shard, and what an engine that spreads it must offer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from comparand.backends import open_models
from comparand.catalog.catalog import Catalog
from comparand.judging.discovering import discover
from comparand.judging.pipeline import Pipeline
from comparand.judging.results import JudgedReview
from comparand.records import Review, Skipped
from comparand.run.shards import Group, Shard, Workspace

Analyze = Callable[[Sequence[Review]], Sequence[JudgedReview | Skipped]]


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """The model and its settings. It holds no weights, so it is cheap to send to a worker."""

    model: str = "default"
    device: str = "auto"
    product: str | None = None
    gate: bool = True
    min_confidence: float = 0.0

    def describe_model(self) -> dict[str, Any]:
        models = open_models(self.model, device=self.device)
        return {"name": self.model, "fingerprint": models.fingerprint, "figures": models.figures}

    def discover(self, reviews: Iterator[Review], threads: int | None) -> Catalog:
        return discover(open_models(self.model, device=self.device, threads=threads), reviews, self.product).catalog

    def start(self, catalog: Catalog, threads: int | None) -> Analyze:
        """The function that gives one outcome for each review. It loads the model once."""
        models = open_models(self.model, device=self.device, threads=threads)
        return Pipeline(models, catalog, product=self.product, gate=self.gate, min_confidence=self.min_confidence).run


class Worker:
    """Finishes the shards that it is given, one after another."""

    def __init__(self, workspace: Workspace, analysis: Analysis, catalog: Catalog, threads: int | None) -> None:
        self._workspace = workspace
        self._start = partial(analysis.start, catalog, threads)
        self._analyze: Analyze | None = None

    def finish(self, shard: Shard) -> Shard:
        # Starting here lets a bad model fail a shard with its own message, not the worker's launch with none.
        self._analyze = self._analyze or self._start()
        records = self._workspace.records(shard)
        outcomes = iter(self._analyze([each for each in records if isinstance(each, Review)]))
        self._workspace.finish(shard, [next(outcomes) if isinstance(each, Review) else each for each in records])
        return shard


class Engine(Protocol):
    """Where the work runs. No engine has any bearing on the results."""

    def read(self, workspace: Workspace, groups: Sequence[Group], advance: Callable[[float], None]) -> None:
        """Have each group read into the workspace, and tell `advance` of the bytes read."""

    def discover(self, workspace: Workspace, shards: Sequence[Shard], analysis: Analysis) -> Catalog:
        """Find the rivals in the shards' reviews."""

    def analyze(
        self,
        workspace: Workspace,
        shards: Sequence[Shard],
        analysis: Analysis,
        catalog: Catalog,
        finished: Callable[[Shard], None],
    ) -> None:
        """Have each shard finished, in any order, and tell `finished` of it."""
