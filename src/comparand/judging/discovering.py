"""Discovery with our model and judge."""

from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import replace
from itertools import compress

from comparand.catalog import discovery, products
from comparand.catalog.catalog import Catalog
from comparand.catalog.sample import TaggedName
from comparand.model.models import Models
from comparand.model.outputs import NameUse
from comparand.records import Against, Review
from comparand.text.masking import Question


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

    def counterparts(self, questions: Sequence[tuple[str, Question]]) -> list[Collection[Against]]:
        whole = [self._models.judges_reviews(language) for language, _ in questions]
        reviews = [(language, replace(question, whole=True)) for language, question in compress(questions, whole)]
        sentences = [asked for asked, is_whole in zip(questions, whole, strict=True) if not is_whole]
        decided = {True: iter(self._models.decide_reviews(reviews)), False: iter(self._models.decide(sentences))}
        return [next(decided[is_whole]) for is_whole in whole]


def discover(models: Models, reviews: Iterable[Review], product: str | None = None) -> discovery.Discovery:
    """The reviewed products and their rivals, with the evidence."""
    advisor = ModelAdvisor(models)
    return discovery.discover(advisor, advisor, reviews, product)


def identify_products(
    models: Models, reviews: Iterable[Review], catalog: Catalog, earlier: products.Products | None = None
) -> products.Products:
    """The reviewed products alone, for an analysis whose rivals are given."""
    return products.identify_products(ModelAdvisor(models), reviews, catalog, earlier)
