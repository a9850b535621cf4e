"""One model folder, loaded: batching and decoding around a network run by ONNX Runtime or by torch."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from comparand.model.decoding import (
    Floats,
    aspects_of,
    best_spans,
    decisions_of,
    names_of,
    quintuples_of,
    sigmoid,
    softmax,
)
from comparand.model.encoding import (
    MOST_TOKENS,
    Ints,
    Tokens,
    batches,
    encode_ids,
    encode_questions,
    encode_sentences,
    padded,
    padded_ids,
)
from comparand.model.outputs import COUNTERPARTS, VERDICT_WIDTH, WINNER_COLUMNS, Decisions, Reading, Thresholds
from comparand.model.reasons import ReviewScores, review_decisions
from comparand.records import Judgement, Preferred, Quintuple, Span
from comparand.text.masking import Question
from comparand.text.sentences import split_sentences

R = TypeVar("R")

JUDGE_INPUTS = ("states", "words", "verdicts", "roles", "mask")
_GATE_BATCH_TOKENS = 1024
# A sentence less likely than this to have a verdict is not searched for aspects.
_LEAST_FOR_ASPECTS = 0.01


class Graph(Protocol):
    """One part of the network, from named arrays to named arrays."""

    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> Mapping[str, Floats]: ...


@dataclass(frozen=True)
class Model:
    tokenizer: Tokenizer
    encoder: Graph
    elements: Graph
    thresholds: Thresholds
    gate: Graph | None = None
    aspects: Graph | None = None
    batch_tokens: int = 512
    threads: int = 1
    judge: Graph | None = None
    """The heads for whole reviews. A model without them judges sentences."""
    topics: Sequence[str | None] = ()
    """The name of each of the topic head's classes; None for one too rare to be predicted."""
    language_thresholds: Mapping[str, Thresholds] = field(default_factory=dict)

    def spread(self, work: Callable[[list[int]], R], parts: Iterable[list[int]]) -> list[R]:
        """Run each batch on its own thread, which is faster than splitting a small batch across threads."""
        if self.threads == 1:
            return [*map(work, parts)]
        pool = ThreadPoolExecutor(self.threads)
        try:
            return [*pool.map(work, parts)]
        finally:
            pool.shutdown(cancel_futures=True)

    def worth_reading(self, sentences: Sequence[str]) -> list[bool]:
        """Whether each sentence passes the gate. Without a gate, all do."""
        return [bool(chance >= self.thresholds.gate) for chance in self.gate_chances(sentences).tolist()]

    def gate_chances(self, sentences: Sequence[str]) -> Floats:
        chances = np.ones(len(sentences), dtype=np.float32)
        if gate := self.gate:
            encoded = encode_ids(self.tokenizer, sentences)

            def score(batch: list[int]) -> None:
                chances[batch] = sigmoid(gate(padded_ids([encoded[index] for index in batch]))["logit"])

            self.spread(score, batches([len(ids) for ids in encoded], _GATE_BATCH_TOKENS))
        return chances

    def counterpart_chances(self, sentences: Sequence[str]) -> Floats:
        """What the gate imitates: each sentence's `Reading.counterpart`, without the rest of the reading."""
        encoded = encode_sentences(self.tokenizer, sentences)
        chances = np.ones(len(sentences), dtype=np.float32)
        fitting = [index for index, tokens in enumerate(encoded) if len(tokens.ids) <= MOST_TOKENS]

        def score(batch: list[int]) -> None:
            rows = [fitting[index] for index in batch]
            chances[rows] = sigmoid(self.encoder(padded([encoded[row] for row in rows]))["sentence"][:, 1])

        self.spread(score, batches([len(encoded[row].ids) for row in fitting], self.batch_tokens))
        return chances

    def extract(self, sentences: Sequence[str]) -> list[list[Quintuple]]:
        return [reading.quintuples(self.thresholds) for reading in self.read(sentences)]

    def prefer(self, sentences: Sequence[str]) -> list[Judgement]:
        """Who wins, assuming that each masked sentence is a comparison."""
        scores = self.verdict_scores([Question.from_tags(sentence) for sentence in sentences])
        chances = softmax(scores[:, 0, WINNER_COLUMNS][:, : len(Preferred)] / self.thresholds.temperature)
        return [Judgement(list(Preferred)[row.argmax()], float(row.max())) for row in chances]

    def decide(self, questions: Sequence[Question]) -> list[Decisions]:
        """For each question, the verdicts on the rival that it asks about and on unnamed counterparts."""
        return [decisions_of(scores, self.thresholds) for scores in self.verdict_scores(questions)]

    def decide_reviews(self, questions: Sequence[Question], language: str = "") -> list[Decisions]:
        """As `decide`, for questions on whole reviews, with reasons."""
        thresholds = self.language_thresholds.get(language, self.thresholds)
        return [review_decisions(review, thresholds, self.topics) for review in self.review_scores(questions)]

    def review_scores(self, questions: Sequence[Question]) -> list[ReviewScores]:
        distinct = list(dict.fromkeys(questions))
        encoded = encode_questions(self.tokenizer, distinct)
        scores: dict[Question, ReviewScores] = {}

        def score(batch: list[int]) -> None:
            inputs = padded([encoded[index] for index in batch])
            outputs = self._judged(inputs, self.encoder(inputs), list(range(len(batch))))
            for row, index in enumerate(batch):
                question, tokens = distinct[index], encoded[index]
                attention, reasons, vectors = (
                    outputs[name][row, : len(tokens.ids)] for name in ("attention", "reasons", "vectors")
                )
                scores[question] = ReviewScores(
                    question.text, tokens, outputs["decided"][row], attention, reasons, vectors, outputs["topics"]
                )

        self.spread(score, batches([len(tokens.ids) for tokens in encoded], self.batch_tokens))
        return [scores[question] for question in questions]

    def _judged(
        self, inputs: Mapping[str, Ints], outputs: Mapping[str, Floats], rows: list[int]
    ) -> Mapping[str, Floats]:
        assert self.judge
        given: dict[str, NDArray[Any]] = {**inputs, **outputs}
        return self.judge({name: given[name][rows] for name in JUDGE_INPUTS})

    def verdict_scores(self, questions: Sequence[Question]) -> Floats:
        distinct = {question: index for index, question in enumerate(dict.fromkeys(questions))}
        encoded = encode_questions(self.tokenizer, list(distinct))
        scores = np.zeros((len(encoded), len(COUNTERPARTS), VERDICT_WIDTH), dtype=np.float32)

        def score(batch: list[int]) -> None:
            scores[batch] = self.encoder(padded([encoded[index] for index in batch]))["verdicts"]

        self.spread(score, batches([len(tokens.ids) for tokens in encoded], self.batch_tokens))
        return scores[[distinct[question] for question in questions]]

    def read(self, sentences: Sequence[str]) -> list[Reading]:
        """One pass over each distinct sentence."""
        distinct = list(dict.fromkeys(sentences))
        encoded = dict(zip(distinct, encode_sentences(self.tokenizer, distinct), strict=True))
        readings = {text: self._read_in_pieces(text) for text in distinct if len(encoded[text].ids) > MOST_TOKENS}
        texts = [text for text in distinct if 2 < len(encoded[text].ids) <= MOST_TOKENS]

        def read(batch: list[int]) -> dict[str, Reading]:
            chosen = [texts[index] for index in batch]
            return dict(zip(chosen, self._read_batch(chosen, [encoded[text] for text in chosen]), strict=True))

        for some in self.spread(read, batches([len(encoded[text].ids) for text in texts], self.batch_tokens)):
            readings |= some
        return [readings.get(sentence, Reading()) for sentence in sentences]

    def _read_batch(self, texts: list[str], encoded: list[Tokens]) -> list[Reading]:
        inputs = padded(encoded)
        outputs = self.encoder(inputs)
        chances = sigmoid(outputs["sentence"]).tolist()
        opinions = [
            (row, opinion)
            for row, (comparative, _) in enumerate(chances)
            if comparative >= self.thresholds.sentence
            for opinion in best_spans(outputs["opinions"][row])
        ]
        found: list[list[Quintuple]] = [[] for _ in texts]
        if opinions:
            rows = [row for row, _ in opinions]
            spans = np.array([opinion[:2] for _, opinion in opinions], dtype=np.int64)
            scores = self.elements({"tokens": outputs["tokens"][rows], "mask": inputs["mask"][rows], "opinion": spans})
            for index, (row, opinion) in enumerate(opinions):
                parts = (scores[name][index] for name in ("elements", "preference", "gaps"))
                found[row] += quintuples_of(texts[row], encoded[row], opinion, *parts)
        aspects: list[tuple[tuple[Span, float], ...]] = [() for _ in texts]
        explicit = np.zeros(len(texts), dtype=bool)
        rows = [row for row, (_, chance) in enumerate(chances) if chance >= _LEAST_FOR_ASPECTS]
        if self.judge and rows:
            explicit[rows] = self._judged(inputs, outputs, rows)["explicit"] > 0
        if self.aspects and rows:
            tagged = self.aspects({"tokens": outputs["tokens"][rows], "mask": inputs["mask"][rows]})["aspects"]
            for row, matrix in zip(rows, tagged, strict=True):
                aspects[row] = aspects_of(texts[row], encoded[row], matrix)
        return [
            Reading(
                comparative,
                counterpart,
                _best_first(found[row]),
                names_of(texts[row], encoded[row], names),
                aspects[row],
                bool(explicit[row]),
            )
            for row, ((comparative, counterpart), names) in enumerate(zip(chances, outputs["names"], strict=True))
        ]

    def _read_in_pieces(self, text: str) -> Reading:
        """Split a string that is too long for the encoder and merge the readings, so that nothing is truncated."""
        pieces = split_sentences(text)
        if pieces == [(0, len(text))]:
            pieces = [(0, len(text) // 2), (len(text) // 2, len(text))]
        readings = self.read([text[start:end] for start, end in pieces])
        placed = [(start, reading) for (start, _), reading in zip(pieces, readings, strict=True)]
        return Reading(
            max((reading.comparative for reading in readings), default=0.0),
            max((reading.counterpart for reading in readings), default=0.0),
            _best_first([q.moved(start) for start, reading in placed for q in reading.candidates]),
            tuple((span.moved(start), use) for start, reading in placed for span, use in reading.names),
            tuple((span.moved(start), sure) for start, reading in placed for span, sure in reading.aspects),
            any(reading.explicit for reading in readings),
        )


def _best_first(quintuples: list[Quintuple]) -> tuple[Quintuple, ...]:
    """Widening spans to whole words can make two candidates one."""
    distinct: dict[Quintuple, Quintuple] = {}
    for quintuple in sorted(quintuples, key=lambda quintuple: -quintuple.confidence):
        distinct.setdefault(replace(quintuple, confidence=0.0), quintuple)
    return tuple(distinct.values())
