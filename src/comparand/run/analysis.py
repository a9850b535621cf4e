"""The model with its settings, as workers get it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from comparand.backends import open_models
from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder
from comparand.catalog.products import Products
from comparand.judging.discovering import discover, identify_products
from comparand.judging.pipeline import Pipeline
from comparand.judging.results import JudgedReview
from comparand.model.models import DEFAULT, Models
from comparand.records import Review, Skipped
from comparand.store.manifest import Record

Judge = Callable[[Sequence[Review]], Sequence[JudgedReview | Skipped]]


class Names(Record, frozen=True):
    """The names to look for, and the products of the reviews that do not state theirs."""

    catalog: Catalog
    products: Products = Products()

    def canonical(self) -> Callable[[str | None, str | None], str | None]:
        """The function from a source and a value of its product column to the product's name."""
        finder = NameFinder(self.catalog)
        return lru_cache(maxsize=2**14)(lambda source, value: finder.canonical(self.products.of(source, value)))


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Within a process, discovery and judging share one `Models`. It is left behind when this is sent to a worker."""

    model: str = DEFAULT
    device: str = "auto"
    gate: bool = True
    min_confidence: float = 0.0
    _loaded: dict[int | None, Models] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_loaded": {}}

    def describe_model(self) -> dict[str, Any]:
        models = self._models(None)
        return {"name": Path(self.model).name, "fingerprint": models.fingerprint, "figures": models.figures}

    def discover(self, reviews: Iterator[Review], known: Names | str | None, threads: int | None) -> Names:
        """With `Names` known, only the products are inferred. Otherwise `known` is the product of every review."""
        models = self._models(threads)
        if isinstance(known, Names):
            products = identify_products(models, reviews, known.catalog, known.products)
            return Names(catalog=known.catalog, products=products)
        found = discover(models, reviews, known)
        return Names(catalog=found.catalog, products=found.products)

    def start(self, catalog: Catalog, threads: int | None) -> Judge:
        """The function that gives one outcome for each review."""
        return Pipeline(self._models(threads), catalog, gate=self.gate, min_confidence=self.min_confidence).run

    def finder(self, catalog: Catalog) -> NameFinder:
        """Finds the mentions that the judge was given."""
        return NameFinder(catalog, self._models(None).words)

    def topics(self) -> list[str]:
        """The topics that the judges have learned."""
        return self._models(None).topics

    def _models(self, threads: int | None) -> Models:
        if threads not in self._loaded:
            self._loaded[threads] = open_models(self.model, device=self.device, threads=threads)
        return self._loaded[threads]


def portable(model: str) -> str:
    """A model's name that holds in any current folder: a worker's, or next month's."""
    return str(Path(model).resolve()) if model != DEFAULT and Path(model).is_dir() else model
