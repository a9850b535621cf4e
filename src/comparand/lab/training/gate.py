"""Distilling the gate: a tiny convolutional network that learns, on unlabelled reviews, what the model would keep."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from comparand.corpora.examples import Example
from comparand.files import write_whole
from comparand.lab.training.graphs import traced
from comparand.lab.training.recipe import Recipe
from comparand.lab.training.targets import has_counterpart
from comparand.model.decoding import Floats
from comparand.model.encoding import batches, encode_ids, padded_ids
from comparand.model.model import Model
from comparand.model.runtime import GATE, Hardware, OnnxGraph
from comparand.reading.reader import read_reviews
from comparand.records import Against
from comparand.text.language import foreign_language, language_of
from comparand.text.masking import Question
from comparand.text.sentences import split_sentences

log = logging.getLogger(__name__)

_WORD_WIDTH, _CHANNELS, _EPOCHS = 32, 64, 4
# The gate learns the model's log-odds, which say far more about the rare cases than its verdicts do.
_RANGE, _LABELLED = (1e-4, 0.999), 0.95
# A score that is too low loses a vote, and one that is too high only time.
_TOO_LOW = 5
_HELD_OUT = 10
# Of the dev sentences with an unnamed counterpart. Sentences that name a rival never meet the gate.
_KEPT = 0.99


@dataclass(frozen=True)
class GateData:
    files: Sequence[Path]
    dev_files: Sequence[Path]
    labelled: Sequence[Example]


class Gate(nn.Module):
    def __init__(self, words: Tensor) -> None:
        super().__init__()
        # Starting from the encoder's words lets the gate generalise to words that its reviews lack.
        centred = words - words.mean(0)
        reduced = centred @ torch.linalg.eigh(centred.T @ centred)[1][:, -_WORD_WIDTH:]
        self.words: nn.Module = nn.Embedding(*reduced.shape, _weight=reduced / reduced.std() * 0.3)  # type: ignore[misc]
        self.near = nn.Conv1d(reduced.shape[1], _CHANNELS, 3, padding=1)
        self.far = nn.Conv1d(_CHANNELS, _CHANNELS, 3, padding=2, dilation=2)
        self.out = nn.Sequential(nn.Linear(_CHANNELS, _CHANNELS), nn.ReLU(), nn.Linear(_CHANNELS, 1))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        real = mask.unsqueeze(1).float()
        near = self.near(self.words(ids).transpose(1, 2) * real).relu() * real
        logits: Tensor = self.out(((near + self.far(near).relu()) * real).amax(2))
        return logits[:, 0] - 3  # Most sentences compare nothing.

    def frozen(self) -> "Gate":
        self.words = _SmallTable(self.words.get_parameter("weight").detach())
        return self


class _SmallTable(nn.Module):
    """The word table in 8 bits, as it is nearly all of the gate's size."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.step = float(weight.abs().max()) / 127
        self.table = nn.Buffer((weight / self.step).round().to(torch.int8))

    def forward(self, ids: Tensor) -> Tensor:
        return self.table[ids].float() * self.step


def distil_gate(
    model: Model, words: Tensor, recipe: Recipe, reviews: GateData, folder: Path
) -> tuple[float, dict[str, float]]:
    """Write the gate into `folder`, and give its threshold and dev figures."""
    random = Random(recipe.seed)
    torch.manual_seed(recipe.seed)
    sample = _sample(reviews.files, recipe.language, recipe.gate_sentences, random)
    log.info("Distilling the gate on %d sentences", len(sample))
    held = len(sample) // _HELD_OUT
    sentences = [_text(each) for each in sample[held:]]
    known = [example.sentence_text for example in reviews.labelled if has_counterpart(example)]
    chances = np.concatenate([_counterpart_chances(model, sentences), np.full(len(known), _LABELLED)]).clip(*_RANGE)
    gate = _fitted(model, words, sentences + known, np.log(chances / (1 - chances)).astype(np.float32), random)
    ones = torch.ones(2, 7, dtype=torch.long)
    graph = traced(gate.frozen(), {"ids": ones, "mask": ones.clone()}, ["logit"])
    write_whole(folder / GATE, graph.SerializeToString())

    gated = replace(model, gate=OnnxGraph(folder / GATE, Hardware()))
    dev = sample[:held] + _sample(reviews.dev_files, recipe.language, held, random)
    chances = gated.gate_chances([_text(each) for each in dev])
    likely = np.flatnonzero(_counterpart_chances(model, [_text(each) for each in dev]) >= model.thresholds.counterpart)
    rulings = model.rule([dev[index] for index in likely])
    voting = [index for index, each in zip(likely, rulings, strict=True) if each.keys() - {Against.RIVAL}]
    threshold = float(np.quantile(chances[voting], 1 - _KEPT)) if voting else 0.0
    return threshold, {"gate passes": round(100 * float((chances >= threshold).mean()), 2)}


def _text(question: Question) -> str:
    return question.text[slice(*question.sentence)]


def _sample(files: Sequence[Path], language: str, count: int, random: Random) -> list[Question]:
    """Distinct sentences between their neighbours, equally many from each file where it has enough."""
    pools = []
    for path in files:
        pool: dict[str, Question] = {}
        for text in (text for review in read_reviews(path) for text in review.fields().values()):
            spans = [] if foreign_language(text) else split_sentences(text)
            for index, (start, end) in enumerate(spans):
                first, last = spans[max(index - 1, 0)][0], spans[min(index + 1, len(spans) - 1)][1]
                if language_of(text[start:end]) == language:
                    pool[text[start:end]] = Question(text[first:last], (start - first, end - first), ())
        pools.append(list(pool.values()))
    chosen: list[Question] = []
    for index, questions in enumerate(sorted(pools, key=len)):
        chosen += random.sample(questions, min(len(questions), (count - len(chosen)) // (len(pools) - index)))
    random.shuffle(chosen)
    return chosen


def _counterpart_chances(model: Model, sentences: Sequence[str]) -> Floats:
    return np.array([reading.counterpart for reading in model.read(sentences)], dtype=np.float32)


def _tensors(model: Model, sentences: Sequence[str], budget: int) -> list[tuple[list[int], dict[str, Tensor]]]:
    encoded = encode_ids(model.tokenizer, sentences)
    grouped = batches([len(ids) for ids in encoded], budget)
    arrays = ((batch, padded_ids([encoded[index] for index in batch], 4)) for batch in grouped)
    return [(batch, {name: torch.from_numpy(array) for name, array in inputs.items()}) for batch, inputs in arrays]


def _fitted(model: Model, words: Tensor, sentences: Sequence[str], targets: Floats, random: Random) -> Gate:
    gate, data, wanted = Gate(words), _tensors(model, sentences, 2048), torch.from_numpy(targets)
    table, *layers = gate.parameters()
    optimizer = torch.optim.AdamW([{"params": [table]}, {"params": layers}], weight_decay=0.05, fused=True)
    steps = _EPOCHS * len(data) + 20
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, [2e-2, 6e-3], total_steps=steps, pct_start=0.1)
    for _ in range(_EPOCHS):
        for batch, inputs in random.sample(data, len(data)):
            errors = gate(**inputs) - wanted[batch]
            torch.autograd.backward((errors.square() * torch.where(errors < 0, _TOO_LOW, 1)).sum() / 2000)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return gate.eval()
