"""Distilling the gate: a tiny transformer that learns, on unlabelled reviews, which sentences the model would keep."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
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
from comparand.model.runtime import GATE, WEIGHTS
from comparand.reading.reader import read_reviews
from comparand.text.language import language_of
from comparand.text.sentences import split_sentences

log = logging.getLogger(__name__)

_WIDTH, _HEADS, _LAYERS = 96, 3, 2
_EPOCHS, _BATCH_TOKENS, _RATE = 5, 2048, 2.5e-3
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
        self.read = nn.Sequential(nn.LayerNorm(width), nn.Dropout(0.1), nn.Linear(width, _WIDTH))
        self.layers = nn.ModuleList(_Layer() for _ in range(_LAYERS))
        self.out = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1))

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        states = self.read(words)
        for layer in self.layers:
            states = layer(states, mask)
        logits: Tensor = self.out(torch.where(mask.unsqueeze(-1) > 0, states, IMPOSSIBLE).amax(1))
        return logits[:, 0] - 2  # Most sentences compare nothing.


def distil_gate(model: Model, words: Tensor, recipe: Recipe, reviews: GateData, folder: Path) -> None:
    """Write the gate into `folder`. `words` is the encoder's word table."""
    random = Random(recipe.seed)
    torch.manual_seed(recipe.seed)
    sentences = sample_sentences(reviews.files, recipe.languages, recipe.gate_sentences, random)
    log.info("Distilling the gate on %d sentences", len(sentences))
    known = [each.sentence_text for each in reviews.labelled if each.verdicts and not is_bare_superlative(each)]
    chances = np.concatenate([model.counterpart_chances(sentences), np.full(len(known), _LABELLED, np.float32)])
    gate = _fitted(encode_ids(model.tokenizer, sentences + known), words, chances, random)
    write_whole(folder / GATE, gate_graph(gate, words.shape[1], references(folder / WEIGHTS)).SerializeToString())


def sample_sentences(files: Sequence[Path], languages: Sequence[str], count: int, random: Random) -> list[str]:
    """Distinct sentences, equally many from each file where it has enough."""
    pools = []
    for path in files:
        texts = (text for review in read_reviews(path) for text in review.fields().values())
        distinct = dict.fromkeys(text[start:end] for text in texts for start, end in split_sentences(text))
        pools.append([sentence for sentence in distinct if any(language_of(sentence, each) == each for each in languages)])
    chosen: list[str] = []
    for index, pool in enumerate(sorted(pools, key=len)):
        chosen += random.sample(pool, min(len(pool), (count - len(chosen)) // (len(pools) - index)))
    return chosen


def _fitted(encoded: Sequence[Sequence[int]], words: Tensor, chances: Floats, random: Random) -> Gate:
    gate = Gate(words.shape[1])
    pool_dropout(gate)
    # Square roots of the odds spread out the small chances, which say much about the rare comparisons.
    wanted = (torch.from_numpy(chances).logit(1e-4) / 2).sigmoid()
    grouped = batches([len(ids) for ids in encoded], _BATCH_TOKENS)
    arrays = ((batch, padded_ids([encoded[index] for index in batch], 4)) for batch in grouped)
    data = [(batch, torch.from_numpy(each["ids"]), torch.from_numpy(each["mask"])) for batch, each in arrays]
    optimizer = torch.optim.AdamW(gate.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _RATE, total_steps=_EPOCHS * len(data) + 20, pct_start=0.1
    )
    for _ in range(_EPOCHS):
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
    return gate.eval()
