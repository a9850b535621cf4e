"""Distilling the gate: a tiny convolutional network that learns, on unlabelled reviews, what the model would keep."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from comparand.corpora.examples import Example
from comparand.files import write_whole
from comparand.inference.decoding import Floats
from comparand.inference.encoding import batches, encode_ids, padded_ids
from comparand.inference.model import Model
from comparand.inference.runtime import GATE, Hardware, OnnxGraph
from comparand.records import Against
from comparand.reviews.reader import read_reviews
from comparand.text.language import foreign_language, language_of
from comparand.text.masking import Question
from comparand.text.sentences import split_sentences
from comparand.training.graphs import traced
from comparand.training.recipe import Recipe
from comparand.training.targets import has_counterpart

log = logging.getLogger(__name__)

_WORD_WIDTH, _CHANNELS, _EPOCHS = 24, 64, 5
# Of the dev sentences with an unnamed counterpart. Sentences that name a rival never meet the gate.
_KEPT = 0.98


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
        self.dropout = nn.Dropout1d(0.1)
        self.out = nn.Sequential(nn.Linear(_CHANNELS, _CHANNELS), nn.ReLU(), nn.Linear(_CHANNELS, 1))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        real = mask.unsqueeze(1).float()
        near = self.near(self.dropout(self.words(ids)).transpose(1, 2) * real).relu() * real
        logits: Tensor = self.out(((near + self.far(near).relu()) * real).amax(2))
        return logits[:, 0]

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
    sentences = [_text(each) for each in _sample(reviews.files, recipe.language, recipe.gate_sentences * 4, random)]
    # Comparisons are rare, so a first gate picks which of many more sentences the model is asked about.
    first, rest = sentences[: recipe.gate_sentences // 4], sentences[recipe.gate_sentences // 4 :]
    log.info("Distilling the gate on %d sentences", len(sentences))
    known = np.array([has_counterpart(example) for example in reviews.labelled], dtype=np.float32)
    targets = np.concatenate([_counterpart_chances(model, first), known])
    first += [example.sentence_text for example in reviews.labelled]
    ranked = np.argsort(-_chances(_fitted(model, words, first, targets, random), model, rest), kind="stable")
    asked, unasked = np.split(ranked, [recipe.gate_sentences * 3 // 4])
    targets = np.concatenate([targets, _counterpart_chances(model, [rest[index] for index in asked])])
    # The lowest-ranked half of the rest serves as negatives unasked, which keeps the sample like a real export.
    plain = [rest[index] for index in unasked[len(unasked) // 2 :]]
    targets = np.concatenate([targets, np.zeros(len(plain), dtype=np.float32)])
    gate = _fitted(model, words, [*first, *(rest[index] for index in asked), *plain], targets, random)
    ones = torch.ones(2, 7, dtype=torch.long)
    graph = traced(gate.frozen(), {"ids": ones, "mask": ones.clone()}, ["logit"])
    write_whole(folder / GATE, graph.SerializeToString())

    dev = _sample(reviews.dev_files, recipe.language, recipe.gate_sentences // 3, random)
    gated = replace(model, gate=OnnxGraph(folder / GATE, Hardware()))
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
    gate, data, wanted = Gate(words), _tensors(model, sentences, 4096), torch.from_numpy(targets)
    optimizer = torch.optim.AdamW(gate.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=_EPOCHS * len(data) + 1)
    for _ in range(_EPOCHS):
        for batch, inputs in random.sample(data, len(data)):
            loss = binary_cross_entropy_with_logits(gate(**inputs), wanted[batch], reduction="sum")
            torch.autograd.backward(loss / 200)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return gate.eval()


@torch.no_grad()
def _chances(gate: Gate, model: Model, sentences: Sequence[str]) -> Floats:
    chances = np.zeros(len(sentences), dtype=np.float32)
    for batch, inputs in _tensors(model, sentences, 16384):
        chances[batch] = gate(**inputs).sigmoid().numpy()
    return chances
