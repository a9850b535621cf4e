"""A second opinion with no run folder."""

from collections.abc import Iterable, Iterator, Sequence

from comparand.judging.llm.asking import Answers, ask
from comparand.judging.llm.endpoint import Endpoint
from comparand.judging.llm.opinions import Candidate
from comparand.judging.pipeline import Pipeline
from comparand.judging.results import JudgedReview
from comparand.records import Review, Skipped


class LlmJudge:
    """It keeps its answers in memory, so it asks about no review twice."""

    def __init__(self, endpoint: Endpoint, limit: int | None = None) -> None:
        self._endpoint, self._limit, self._answers = endpoint, limit, Answers(endpoint.model, endpoint.url)

    def judge(
        self, results: Iterable[tuple[Review, JudgedReview | Skipped]], pipeline: Pipeline, topics: Sequence[str]
    ) -> Iterator[JudgedReview]:
        """What `pipeline` gave for each review, in order, with the LLM's verdicts wherever its answer is usable."""
        kept: list[tuple[JudgedReview, Candidate | None]] = []
        for review, local in results:
            taught = isinstance(local, JudgedReview)
            if isinstance(local, Skipped):
                local = JudgedReview(pipeline.parse(review).review, language=local.detail)
            if (candidate := Candidate.of(local, pipeline.finder, taught=taught)) or local.comparisons:
                kept.append((local, candidate))
        questions = ((each.confidence, each.question) for _, each in kept if each)
        ask(self._endpoint, self._answers, questions, topics, limit=self._limit)
        for local, candidate in kept:
            answer = self._answers.known.get(candidate.question.digest) if candidate else None
            yield local if candidate is None or answer is None else candidate.judged(answer, pipeline.catalog)
