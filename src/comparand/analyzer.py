"""The library's front door."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from os import PathLike
from typing import Any

from comparand.backends import open_models
from comparand.catalog.catalog import Catalog
from comparand.errors import InputError
from comparand.judging.discovering import discover
from comparand.judging.llm.endpoint import Endpoint
from comparand.judging.llm.judge import LlmJudge
from comparand.judging.pipeline import Pipeline
from comparand.judging.results import JudgedReview
from comparand.model.models import DEFAULT
from comparand.reading.reader import as_reviews
from comparand.records import Comparison, Judgement, Quintuple, Review, Verdict
from comparand.topics.matching import TopicFinder

_REVIEWS_AT_ONCE = 1000


class Analyzer:
    """Finds comparisons in reviews, each read in its own language. Quintuples are for English and Chinese.

    `model` is `default`, `large` or a folder that `comparand train` wrote. `device` is `auto`, `cpu` or `cuda`.
    With `llm`, a model at the OpenAI-compatible server `llm_url`, `analyze` and `verdicts` ask it for a second opinion
    on up to `llm_limit` reviews a call. They then read all their reviews before they give the first result.
    Wrong arguments and unusable files raise `InputError`.
    """

    def __init__(
        self,
        model: str | PathLike[str] = DEFAULT,
        *,
        device: str = "auto",
        llm: str | None = None,
        llm_url: str | None = None,
        llm_limit: int | None = None,
    ) -> None:
        if not isinstance(model, str | PathLike):
            raise InputError(f"model is {model!r:.60}. Expected a model's name or folder.")
        self._llm = _llm_judge(llm, llm_url, llm_limit)
        self._models = open_models(model, device=device)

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
        listed = _catalog(catalog, rivals)
        pipeline = Pipeline(self._models, listed, product=_name(product), gate=gate, min_confidence=min_confidence)
        return (line for judged in self._judged(pipeline, iter(as_reviews(reviews))) for line in judged.comparisons)

    def verdicts(
        self,
        reviews: Iterable[Review | str] | Any,
        product: str | None = None,
        rivals: Iterable[str] | None = None,
        catalog: Catalog | str | PathLike[str] | None = None,
        *,
        min_confidence: float = 0.0,
        gate: bool = True,
    ) -> Iterator[Verdict]:
        """Each review's one verdict on each counterpart, with its reasons. The arguments are those of `analyze`.

        A reason's topic is the catalog's, else the one that the model knows, else None.
        """
        listed = _catalog(catalog, rivals)
        pipeline = Pipeline(self._models, listed, product=_name(product), gate=gate, min_confidence=min_confidence)
        topics = TopicFinder(listed)
        return (
            replace(verdict, reasons=tuple(replace(r, topic=topics.topic_of(r.text, r.topic)) for r in verdict.reasons))
            for judged in self._judged(pipeline, iter(as_reviews(reviews)))
            for verdict in judged.verdicts
        )

    def discover(self, reviews: Iterable[Review | str] | Any, product: str | None = None) -> Catalog:
        """A catalog of the reviewed products and their rivals, from how a sample of `reviews` uses names."""
        return discover(self._models, as_reviews(reviews), _name(product)).catalog

    def _judged(self, pipeline: Pipeline, reviews: Iterator[Review]) -> Iterator[JudgedReview]:
        batches = iter(lambda: list(islice(reviews, _REVIEWS_AT_ONCE)), [])
        results = (pair for some in batches for pair in zip(some, pipeline.run(some), strict=True))
        if self._llm:
            return self._llm.judge(results, pipeline, list(pipeline.catalog.topics) or self._models.topics)
        return (result for _, result in results if isinstance(result, JudgedReview))


def _llm_judge(model: object, url: object, limit: object) -> LlmJudge | None:
    if (model, url, limit) == (None, None, None):
        return None
    if not (isinstance(model, str) and model.strip()):
        raise InputError(f"llm is {model!r:.60}. Expected the name of a model at the LLM's server.")
    if not isinstance(url, str | None):
        raise InputError(f"llm_url is a {type(url).__name__}. Expected a URL.")
    if not (limit is None or (isinstance(limit, int) and limit > 0)):
        raise InputError(f"llm_limit is {limit!r:.60}. Expected a positive number.")
    return LlmJudge(Endpoint(model.strip(), url), limit)


def _catalog(catalog: object, rivals: Iterable[str] | None) -> Catalog:
    if isinstance(catalog, str | PathLike):
        catalog = Catalog.load(catalog)
    elif catalog is None:
        catalog = Catalog()
    if not isinstance(catalog, Catalog):
        hint = " Make one with Catalog(products={...})." if isinstance(catalog, Mapping) else ""
        raise InputError(f"catalog is a {type(catalog).__name__}. Expected a Catalog or the path of one.{hint}")
    return catalog.including(_strings(() if rivals is None else rivals, "rivals"))


def _name(product: object) -> str | None:
    if not isinstance(product, str | None):
        raise InputError(f"product is {product!r:.60}. Expected a name, or None.")
    return product


def _strings(values: Iterable[str], name: str) -> Sequence[str]:
    if hasattr(values, "columns"):
        raise InputError(f"{name} is a table. Expected a list of strings: give one column, such as frame['text'].")
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of strings, not one {type(values).__name__}. Put it in a list.")
    strings = list(values)
    for index, value in enumerate(strings):
        if not isinstance(value, str):
            raise InputError(f"{name}[{index}] is {value!r:.60}. Expected a string.")
    return strings
