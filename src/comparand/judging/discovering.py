"""Discovery with our model and judge."""

from collections.abc import Collection, Container, Iterable, Sequence

from comparand.catalog import discovery, products
from comparand.catalog.catalog import Catalog
from comparand.catalog.sample import TaggedName
from comparand.judging.pipeline import Pipeline
from comparand.judging.results import JudgedReview
from comparand.model.models import Models
from comparand.model.outputs import NameUse
from comparand.records import Review


class ModelAdvisor:
    """`Models` as the `NameModel` and the `RivalJudge` that discovery asks."""

    def __init__(self, models: Models) -> None:
        self._models = models

    @property
    def languages(self) -> Sequence[str]:
        return self._models.languages

    @property
    def words(self) -> Container[str]:
        return self._models.words

    def gate_chances(self, sentences: Sequence[str], language: str) -> list[float]:
        return self._models.gate_chances(sentences, language)

    def names(self, sentences: Sequence[str], language: str) -> list[list[TaggedName]]:
        return [
            [TaggedName(span.text, use is NameUse.OWN, use is NameUse.COMPARED) for span, use in reading.names]
            for reading, _, _ in self._models.read(sentences, language)
        ]

    def compared(self, catalog: Catalog, reviews: Sequence[Review]) -> list[Collection[str]]:
        return [
            {verdict.rival for verdict in result.verdicts if verdict.rival} if isinstance(result, JudgedReview) else ()
            for result in Pipeline(self._models, catalog).run(reviews)
        ]


def discover(models: Models, reviews: Iterable[Review], product: str | None = None) -> discovery.Discovery:
    """The reviewed products and their rivals, with the evidence."""
    advisor = ModelAdvisor(models)
    return discovery.discover(advisor, advisor, reviews, product)


def identify_products(
    models: Models, reviews: Iterable[Review], catalog: Catalog, earlier: products.Products | None = None
) -> products.Products:
    """The reviewed products alone, for an analysis whose rivals are given."""
    return products.identify_products(ModelAdvisor(models), reviews, catalog, earlier)
