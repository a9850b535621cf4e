"""A fine-tuned BERT, ALBERT, DeBERTa or XLNet, with or without a segment of its own for the other product."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import AutoModelForSequenceClassification

from comparand.corpora.examples import CURRENT_TAG, OTHER_TAG
from comparand.evaluation.scoring import questions
from comparand.lab.papers.experiment import Experiment, PaperRecipe, oversampled, shuffled_batches
from comparand.lab.papers.pixie.classes import CLASSES, judgement_of
from comparand.lab.papers.storage import open_pretrained, read_module, write_module, write_pretrained
from comparand.lab.papers.vectors import padded, pieces_of
from comparand.lab.training.hardware import pool_dropout
from comparand.lab.training.job import Job
from comparand.lab.training.loop import Schedule, fit
from comparand.lab.training.recipe import Amount, Count, Flag, Rate, Size, from_table
from comparand.model.encoding import batches
from comparand.model.manifest import Manifest
from comparand.records import Judgement

_SEGMENTS, _BATCH_TOKENS = "segments.safetensors", 1024


@dataclass(frozen=True, kw_only=True)
class Recipe(PaperRecipe):
    model: str
    segments: Flag = False
    epochs: Size = 20
    batch: Size = 16
    rate: Rate = 5e-5
    weight_decay: Amount = 0.01
    warmup_steps: Count = 500
    most_tokens: Size = 100
    oversample: Flag = False
    """Draw from the smaller classes until they equal the largest."""
    per_class: Count = 0
    """Draw this many sentences of each class."""
    cross: str = ""
    """The other corpus of a cross-dataset experiment, on which the benchmark tests."""
    alike: Flag = False
    """Make each batch from sentences of like length."""


class Classifier(nn.Module):
    def __init__(self, network: Any, tokenizer: Any, segments: bool, most_tokens: int) -> None:
        super().__init__()
        self.network, self._tokenizer, self._segments, self._most_tokens = network, tokenizer, segments, most_tokens
        self._xlnet = network.config.model_type == "xlnet"
        # DeBERTa has no segment row and silently ignores the ids; RoBERTa has one. Those get a table from us.
        self.added = None
        if segments and not self._xlnet and getattr(network.config, "type_vocab_size", 0) < 2:
            words = network.get_input_embeddings().weight
            self.added = nn.Embedding(2, words.shape[1], padding_idx=0)
            self.added.weight.data.mul_(words.detach().std())

    def encode(self, sentences: Sequence[str]) -> list[list[int]]:
        return [pieces.ids for pieces in pieces_of(self._tokenizer, sentences, self._most_tokens)]

    def segment_ids(self, ids: Tensor) -> Tensor:
        return ids.eq(self._tokenizer.convert_tokens_to_ids(OTHER_TAG)).long()

    def forward(self, rows: Sequence[list[int]]) -> Tensor:
        if self._xlnet:  # It classifies from the last position, so padding must come first.
            ids, mask = (tensor.flip(1) for tensor in padded([row[::-1] for row in rows], self.network.device))
        else:
            ids, mask = padded(rows, self.network.device)
        inputs = {"input_ids": ids}
        if self.added:
            inputs = {"inputs_embeds": self.network.get_input_embeddings()(ids) + self.added(self.segment_ids(ids))}
        elif self._segments:
            inputs["token_type_ids"] = self.segment_ids(ids)
        logits: Tensor = self.network(**inputs, attention_mask=mask).logits
        return logits

    @torch.no_grad()
    def prefer(self, sentences: Sequence[str]) -> list[Judgement]:
        encoded = self.encode(sentences)
        chances = torch.zeros(len(encoded), len(CLASSES))
        for batch in batches([len(ids) for ids in encoded], _BATCH_TOKENS):
            chances[batch] = self([encoded[index] for index in batch]).softmax(-1).cpu()
        return [judgement_of(row) for row in chances]


class Training:
    def __init__(self, experiment: Experiment, recipe: Recipe, classifier: Classifier) -> None:
        self.module, self._experiment, self._recipe = classifier, experiment, recipe
        asked = questions(experiment.train)
        if recipe.oversample or recipe.per_class:
            asked = oversampled(asked, Random(recipe.seed), recipe.per_class)
        self._rows = classifier.encode([question.masked for question in asked])
        self._labels = torch.tensor([CLASSES.index(question.preferred) for question in asked])

    def optimizer(self) -> torch.optim.Optimizer:
        recipe = self._recipe
        return torch.optim.AdamW(self.module.parameters(), recipe.rate, weight_decay=recipe.weight_decay, fused=True)

    def batches(self, epoch: int) -> list[list[int]]:
        random = Random(f"{self._recipe.seed} {epoch}")
        return shuffled_batches([len(row) for row in self._rows], self._recipe.batch, random, self._recipe.alike)

    def loss(self, batch: list[int]) -> Tensor:
        logits = self.module([self._rows[index] for index in batch])
        return cross_entropy(logits, self._labels[batch].to(logits.device))

    def dev_scores(self) -> dict[str, float]:
        return self._experiment.judge_scores(self.module)


def train(job: Job) -> Manifest:
    recipe = from_table(Recipe, job.recipe)
    experiment = Experiment.of(job, recipe, "prefer")
    torch.manual_seed(recipe.seed)
    name, kind = experiment.located(recipe.model), AutoModelForSequenceClassification
    network, tokenizer = open_pretrained(kind, name, num_labels=len(CLASSES), ignore_mismatched_sizes=True)
    _add_tags(network, tokenizer)
    classifier = Classifier(network, tokenizer, recipe.segments, recipe.most_tokens).to(job.device)
    pool_dropout(classifier)
    training = Training(experiment, recipe, classifier)
    warmup = min(recipe.warmup_steps / (recipe.epochs * len(training.batches(0))), 0.9)
    schedule = Schedule(recipe.epochs, recipe.seed, warmup, checkpoint_seconds=300)
    history = fit(training, schedule, experiment.begin(), job.on_step)
    added = [write_module(job.out / _SEGMENTS, classifier.added)] if classifier.added else []
    return experiment.finished([*write_pretrained(job.out, network, tokenizer), *added], history)


def load(folder: Path, manifest: Manifest, device: torch.device) -> Classifier:
    network, tokenizer = open_pretrained(AutoModelForSequenceClassification, folder)
    classifier = Classifier(network, tokenizer, manifest.recipe["segments"], manifest.recipe["most_tokens"])
    if classifier.added:
        read_module(folder / _SEGMENTS, classifier.added)
    return classifier.to(device).eval()


@torch.no_grad()
def _add_tags(network: Any, tokenizer: Any) -> None:
    """Each tag starts as a word. By default both would start as the mean word, which takes epochs to tell apart."""
    words = {CURRENT_TAG: "this", OTHER_TAG: "other"}
    starts = {tag: tokenizer(word, add_special_tokens=False)["input_ids"] for tag, word in words.items()}
    if tokenizer.add_tokens(list(words)):
        rows = max(len(tokenizer), network.get_input_embeddings().num_embeddings)
        table = network.resize_token_embeddings(rows, mean_resizing=False).weight
        for tag, ids in starts.items():
            table[tokenizer.convert_tokens_to_ids(tag)] = table[ids].mean(0)
