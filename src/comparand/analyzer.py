"""The library's front door."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.errors import InputError
from comparand.judging import discovery
from comparand.judging.pipeline import Pipeline
from comparand.judging.results import JudgedReview
from comparand.model.models import DEFAULT, Models
from comparand.reading.reader import as_reviews
from comparand.records import Comparison, Judgement, Quintuple, Review

_REVIEWS_AT_ONCE = 1000


class Analyzer:
    """Finds comparisons in English and Chinese text, picking the language for each sentence.

    `model` is `default` or a folder that `comparand train` wrote. `device` is `auto`, `cpu` or `cuda`.
    Wrong arguments and unusable files raise `InputError`.
    """

    def __init__(self, model: str | PathLike[str] = DEFAULT, *, device: str = "auto") -> None:
        self._models = Models(model, device=device)

    def extract(self, sentences: Iterable[str]) -> list[list[Quintuple]]:
        """The quintuples of each sentence, with spans that index the string as given."""
        return self._models.extract(_strings(sentences, "sentences"))

    def prefer(self, sentences: Iterable[str]) -> list[Judgement]:
        """Who wins in each sentence, whose products are masked with `<current_entity>` and `<other_entity>`."""
        return self._models.prefer(_strings(sentences, "sentences"))

    def analyze(
        self,
        reviews: Iterable[Review | str] | Any,
        product: str | None = None,
        rivals: Iterable[str] | None = None,
        catalog: Catalog | str | PathLike[str] | None = None,
        *,
        min_confidence: float = 0.0,
        gate: bool = True,
    ) -> Iterator[Comparison]:
        """The comparisons of `reviews` (reviews, strings, or a pandas or polars frame), lazily and in order.

        Named rivals are those of `rivals` and `catalog`; with neither, only unnamed counterparts are found.
        `product` overrides the reviews' own. `gate=False` sends every sentence to the encoder.
        """
        listed = catalog if isinstance(catalog, Catalog) else Catalog() if catalog is None else Catalog.load(catalog)
        listed = listed.including(_strings(() if rivals is None else rivals, "rivals"))
        pipeline = Pipeline(self._models, listed, product=product, gate=gate, min_confidence=min_confidence)
        return _comparisons(pipeline, iter(as_reviews(reviews)))

    def discover(self, reviews: Iterable[Review | str] | Any, product: str | None = None) -> Catalog:
        """A catalog of the reviewed products and their rivals, from how a sample of `reviews` uses names."""
        return discovery.discover(self._models, as_reviews(reviews), product)


def _comparisons(pipeline: Pipeline, reviews: Iterator[Review]) -> Iterator[Comparison]:
    while some := list(islice(reviews, _REVIEWS_AT_ONCE)):
        for result in pipeline.run(some):
            if isinstance(result, JudgedReview):
                yield from result.comparisons


def _strings(values: Iterable[str], name: str) -> Sequence[str]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of strings, not one {type(values).__name__}. Put it in a list.")
    strings = list(values)
    for index, value in enumerate(strings):
        if not isinstance(value, str):
            raise InputError(f"{name}[{index}] is {value!r:.60}. Expected a string.")
    return strings
