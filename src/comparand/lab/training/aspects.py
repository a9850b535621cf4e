"""The aspect tagger: what a verdict rests on, where no quintuple says ("too many ads, going back to Y").

It is a small head on the exported encoder's token vectors, so it trains in a minute and leaves the encoder as it is.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from comparand.corpora.examples import Example, Offsets
from comparand.files import write_whole
from comparand.lab.training.graphs import traced
from comparand.lab.training.hardware import pool_dropout
from comparand.lab.training.losses import span_loss
from comparand.lab.training.network import WIDTH, SpanScorer
from comparand.lab.training.targets import TokenSpan, covering
from comparand.model.encoding import MOST_TOKENS, batches, encode_sentences, padded
from comparand.model.model import Model
from comparand.model.runtime import ASPECTS, Hardware, OnnxGraph

log = logging.getLogger(__name__)

FEWEST_TAGGED = 300
"""Labelled sentences. With fewer, a fine-tuned model keeps the tagger that it started from."""
_CHANNELS, _EPOCHS, _BATCH_TOKENS = 64, 12, 1024


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(WIDTH), nn.Dropout(0.15), nn.Linear(WIDTH, _CHANNELS), nn.GELU())
        self.context = nn.ModuleList(nn.Conv1d(_CHANNELS, _CHANNELS, 3, padding=by, dilation=by) for by in (1, 2, 4))
        self.dropout = nn.Dropout(0.15)
        self.spans = SpanScorer(_CHANNELS, 1)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        real = mask.unsqueeze(1).float()
        states = self.project(tokens).transpose(1, 2) * real
        for layer in self.context:
            states = (states + nn.functional.gelu(layer(self.dropout(states)))) * real
        scores: Tensor = self.spans(states.transpose(1, 2), mask)
        return scores[:, 0]


@dataclass(frozen=True)
class _Batch:
    tokens: Tensor
    mask: Tensor
    spans: list[list[TokenSpan]]


def add_tagger(
    model: Model, train: Sequence[Example], dev: Sequence[Example], folder: Path, seed: int
) -> tuple[float, dict[str, float]]:
    """Write the tagger into `folder`, and give its threshold and its F1 on dev."""
    log.info("Training the aspect tagger on %d sentences", len(train))
    torch.manual_seed(seed)
    inputs = {"tokens": torch.zeros(2, 7, WIDTH), "mask": torch.ones(2, 7, dtype=torch.long)}
    graph = traced(_fitted(_batches(model, train), Random(seed)), inputs, ["aspects"])
    write_whole(folder / ASPECTS, graph.SerializeToString())
    tagging = replace(model, aspects=OnnxGraph(folder / ASPECTS, Hardware()))
    readings = tagging.read([example.sentence_text for example in dev])

    def f1(least: float) -> float:
        found = [[(span.start, span.end) for span, sure in each.aspects if sure >= least] for each in readings]
        return overlap_f1([_within_sentence(example) for example in dev], found)

    threshold = max((round(value, 2) for value in np.arange(0.05, 0.61, 0.05).tolist()), key=f1)
    return (threshold, {"aspect F1": round(f1(threshold), 2)}) if dev else (model.thresholds.aspect, {})


def overlap_f1(gold: Sequence[Sequence[Offsets]], found: Sequence[Sequence[Offsets]]) -> float:
    """Where an aspect ends is a matter of taste ("battery", "battery life"), so any overlap counts."""

    def met(these: Sequence[Sequence[Offsets]], those: Sequence[Sequence[Offsets]]) -> float:
        pairs = zip(these, those, strict=True)
        hits = [any(a < end and start < b for a, b in others) for some, others in pairs for start, end in some]
        return sum(hits) / max(len(hits), 1)

    recall, precision = met(gold, found), met(found, gold)
    return 200 * precision * recall / (precision + recall or 1)


def _within_sentence(example: Example) -> list[Offsets]:
    return [(start - example.sentence[0], end - example.sentence[0]) for start, end in example.aspects or ()]


def _batches(model: Model, examples: Sequence[Example]) -> list[_Batch]:
    encoded = encode_sentences(model.tokenizer, [example.sentence_text for example in examples])
    kept = [pair for pair in zip(examples, encoded, strict=True) if len(pair[1].ids) <= MOST_TOKENS]

    def read(batch: list[int]) -> _Batch:
        chosen = [kept[index] for index in batch]
        inputs = padded([tokens for _, tokens in chosen])
        spans = [[covering(tokens, *at) for at in _within_sentence(example)] for example, tokens in chosen]
        return _Batch(torch.from_numpy(model.encoder(inputs)["tokens"]), torch.from_numpy(inputs["mask"]), spans)

    return model.spread(read, batches([len(tokens.ids) for _, tokens in kept], _BATCH_TOKENS))


def _fitted(data: Sequence[_Batch], random: Random) -> Tagger:
    tagger = Tagger()
    pool_dropout(tagger)
    optimizer = torch.optim.AdamW(tagger.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=_EPOCHS * len(data) + 20, pct_start=0.1)
    for _ in range(_EPOCHS):
        for batch in random.sample(data, len(data)):
            torch.autograd.backward(span_loss(tagger(batch.tokens, batch.mask), batch.spans))
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return tagger.eval()
