"""Distilling the gate: a tiny transformer that learns, on unlabelled reviews, which sentences the model would keep."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from comparand.corpora.examples import Example
from comparand.files import write_whole
from comparand.lab.training.graphs import gate_graph
from comparand.lab.training.hardware import mixed_precision, pool_dropout
from comparand.lab.training.network import IMPOSSIBLE
from comparand.lab.training.quantisation import references
from comparand.lab.training.recipe import Recipe
from comparand.lab.training.targets import is_bare_superlative
from comparand.model.decoding import Floats
from comparand.model.encoding import batches, encode_ids, padded_ids
from comparand.model.model import Model
from comparand.model.runtime import GATE, WEIGHTS, Hardware, OnnxGraph
from comparand.reading.reader import read_reviews
from comparand.text.language import language_of
from comparand.text.sentences import split_sentences

log = logging.getLogger(__name__)

_WIDTH, _HEADS, _LAYERS = 96, 3, 2
_EPOCHS, _MORE_EPOCHS, _BATCH_TOKENS, _RATE = 5, 3, 2048, 2.5e-3
# An earlier gate reads this many sentences for each one that the model labels.
_SCREENED = 4
_LABELLED = 0.95
# A score that is too low loses a vote, and one that is too high only time.
_MISS_WEIGHT = 4.0


@dataclass(frozen=True)
class GateData:
    files: Sequence[Path]
    dev_files: Sequence[Path]
    labelled: Sequence[Example]


class _Layer(nn.Module):
    """Self-attention, then a convolution in place of positions and of the first feed-forward matrix."""

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(2))
        self.project, self.attended = nn.Linear(_WIDTH, 3 * _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.near, self.out = nn.Linear(3 * _WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        spaced = nn.functional.pad(self.norms[0](states) * mask.unsqueeze(-1), (0, 0, 1, 1))
        states = states + self.out(self.near(torch.cat([spaced[:, :-2], spaced[:, 1:-1], spaced[:, 2:]], -1)).relu())
        rows, length = mask.shape
        query, key, value = self.project(self.norms[1](states)).view(rows, length, 3, _HEADS, -1).permute(2, 0, 3, 1, 4)
        scores = query @ key.transpose(2, 3) * (_WIDTH // _HEADS) ** -0.5
        weights = torch.where(mask[:, None, None] > 0, scores, IMPOSSIBLE).softmax(-1)
        attended: Tensor = states + self.attended((weights @ value).transpose(1, 2).flatten(2))
        return attended


class Gate(nn.Module):
    """It reads the encoder's own word vectors, so that it generalises to words that its reviews lack."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.read = nn.Sequential(nn.LayerNorm(width), nn.Dropout(0.1), nn.Linear(width, _WIDTH))
        self.layers = nn.ModuleList(_Layer() for _ in range(_LAYERS))
        self.out = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1))

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        states = self.read(words)
        for layer in self.layers:
            states = layer(states, mask)
        logits: Tensor = self.out(torch.where(mask.unsqueeze(-1) > 0, states, IMPOSSIBLE).amax(1))
        return logits[:, 0] - 2  # Most sentences compare nothing.


def distil_gate(
    model: Model, words: Tensor, recipe: Recipe, reviews: GateData, folder: Path, earlier: Path | None = None
) -> None:
    """Write the gate into `folder`. `words` is the encoder's word table.

    An `earlier` gate on the same words is trained further, and picks the sentences that are worth the model's time.
    """
    random = Random(recipe.seed)
    torch.manual_seed(recipe.seed)
    gate = Gate(words.shape[1])
    trained = earlier is not None and _loaded(gate, earlier)
    count = recipe.gate_sentences * (_SCREENED if trained else 1)
    sentences, easy = sample_sentences(reviews.files, recipe.languages, count, random), dict[str, float]()
    if trained:
        _write(gate, folder)
        sentences, easy = _screened(replace(model, gate=OnnxGraph(folder / GATE, Hardware())), sentences, random)
    log.info("Distilling the gate on %d sentences", len(sentences))
    known = [each.sentence_text for each in reviews.labelled if each.verdicts and not is_bare_superlative(each)]
    labels = easy | dict(zip(sentences, model.counterpart_chances(sentences).tolist(), strict=True))
    labels |= dict.fromkeys(known, _LABELLED)
    chances = np.array([*labels.values()], np.float32)
    _fit(gate, encode_ids(model.tokenizer, [*labels]), words, chances, random, _MORE_EPOCHS if trained else _EPOCHS)
    _write(gate, folder)


def _loaded(gate: Gate, path: Path) -> bool:
    """Take the parameters of a stored gate, if it is built alike."""
    stored = {tensor.name: tensor for tensor in onnx.load(path, load_external_data=False).graph.initializer}
    if alike := stored.keys() >= gate.state_dict().keys():
        gate.load_state_dict({name: torch.tensor(numpy_helper.to_array(stored[name])) for name in gate.state_dict()})
    return alike


def _write(gate: Gate, folder: Path) -> None:
    write_whole(folder / GATE, gate_graph(gate, gate.width, references(folder / WEIGHTS)).SerializeToString())


def _screened(model: Model, sentences: list[str], random: Random) -> tuple[list[str], dict[str, float]]:
    """The sentences that the model's gate finds likeliest, and some of the others with the chances that it gives."""
    scores = torch.from_numpy(model.gate_chances(sentences))
    order, hard = scores.argsort(descending=True, stable=True).tolist(), len(sentences) // _SCREENED
    chances = (2 * scores.logit(1e-4)).sigmoid().tolist()
    easy = random.sample(order[hard:], hard // 2)
    return [sentences[index] for index in order[:hard]], {sentences[index]: chances[index] for index in easy}


def sample_sentences(files: Sequence[Path], languages: Sequence[str], count: int, random: Random) -> list[str]:
    """Distinct sentences, equally many from each file where it has enough."""
    pools = []
    for path in files:
        texts = (text for review in read_reviews(path) for text in review.fields().values())
        distinct = dict.fromkeys(text[start:end] for text in texts for start, end in split_sentences(text))
        pools.append([text for text in distinct if any(language_of(text, each) == each for each in languages)])
    chosen: list[str] = []
    for index, pool in enumerate(sorted(pools, key=len)):
        chosen += random.sample(pool, min(len(pool), (count - len(chosen)) // (len(pools) - index)))
    return chosen


def _fit(gate: Gate, encoded: list[list[int]], words: Tensor, chances: Floats, random: Random, epochs: int) -> None:
    pool_dropout(gate.train())
    # Square roots of the odds spread out the small chances, which say much about the rare comparisons.
    wanted = (torch.from_numpy(chances).logit(1e-4) / 2).sigmoid()
    grouped = batches([len(ids) for ids in encoded], _BATCH_TOKENS)
    arrays = ((batch, padded_ids([encoded[index] for index in batch], 4)) for batch in grouped)
    data = [(batch, torch.from_numpy(each["ids"]), torch.from_numpy(each["mask"])) for batch, each in arrays]
    optimizer = torch.optim.AdamW(gate.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=epochs * len(data) + 20, pct_start=0.1)
    for _ in range(epochs):
        for batch, ids, mask in random.sample(data, len(data)):
            with mixed_precision(words.device):
                logits = gate(words[ids], mask).float()
            weights = 1 + (_MISS_WEIGHT - 1) * torch.from_numpy(chances[batch])
            loss = nn.functional.binary_cross_entropy_with_logits(logits, wanted[batch], weights, reduction="sum")
            torch.autograd.backward(loss / 100)
            nn.utils.clip_grad_norm_(gate.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    gate.eval()
