"""Training UniCOQE, or the vanilla model that keeps the corpus's order of tuples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import fmean

import torch
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM

from comparand.corpora.examples import Example
from comparand.errors import InputError
from comparand.lab.papers.experiment import Experiment, PaperRecipe, shuffled_batches
from comparand.lab.papers.storage import open_pretrained, write_pretrained
from comparand.lab.papers.unicoqe.assignment import assigned_order
from comparand.lab.papers.unicoqe.generator import Generator
from comparand.lab.papers.unicoqe.template import render, written
from comparand.lab.training.hardware import pool_dropout
from comparand.lab.training.job import Job
from comparand.lab.training.loop import Schedule, fit
from comparand.lab.training.recipe import Amount, Flag, Rate, Share, Size, from_table
from comparand.model.manifest import Manifest


@dataclass(frozen=True, kw_only=True)
class Recipe(PaperRecipe):
    model: str
    epochs: Size = 60
    batch: Size = 24
    rate: Rate = 3e-4
    warmup: Amount = 0.0
    most_tokens: Size = 256
    assign_every: Size = 1
    """The multi-tuple sentences of this many steps are decoded together, which is far faster on a CPU."""
    alike: Flag = False
    """Make each half of a batch from sentences of like length."""
    negatives: Share = 1.0
    """The share of the sentences with no comparison that an epoch shows."""
    frozen_embeddings: Flag = False
    """Leave the word embeddings as they are. Their gradient takes a sixth of a step on a CPU."""


@dataclass(frozen=True)
class Step:
    halves: list[list[int]]
    to_assign: list[int]
    """The sentences whose tuples are put in order before this step."""


class Training:
    def __init__(self, experiment: Experiment, recipe: Recipe, generator: Generator) -> None:
        self._experiment, self._recipe, self._generator = experiment, recipe, generator
        self._sentences = [example.sentence_text for example in experiment.train]
        self._gold = [[written(quintuple) for quintuple in example.quintuples or ()] for example in experiment.train]
        self._sources = generator.encode(self._sentences)
        self._lengths = [len(ids) for ids in generator.encode([*map(render, self._gold)], recipe.most_tokens)]
        shown = self._shown(0)
        self._mean_step_tokens = recipe.batch * fmean(self._lengths[index] for index in shown)
        generator.network.get_input_embeddings().requires_grad_(not recipe.frozen_embeddings)
        self.module = nn.ModuleDict({"network": generator.network})
        # A buffer, so that a checkpoint holds the orders that were assigned ahead.
        self._default = torch.arange(max(map(len, self._gold))).repeat(len(self._gold), 1)
        self._orders = self._default.clone()
        self.module.register_buffer("orders", self._orders)

    def optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.module.parameters(), self._recipe.rate, weight_decay=0.0, fused=True)

    def batches(self, epoch: int) -> list[Step]:
        recipe, shown = self._recipe, self._shown(epoch)
        lengths = [len(self._sources[index]) + 100 * (self._lengths[index] // 8) for index in shown]
        places = shuffled_batches(lengths, -(-recipe.batch // 2), Random(f"{recipe.seed} {epoch}"), recipe.alike)
        halves = [[shown[place] for place in half] for half in places]
        steps = [Step(halves[start : start + 2], []) for start in range(0, len(halves), 2)]
        for number, step in enumerate(steps if recipe.system == "unicoqe" else ()):
            # One tuple has one order, so only the other sentences need decoding.
            several = [index for half in step.halves for index in half if len(self._gold[index]) > 1]
            steps[number - number % recipe.assign_every].to_assign.extend(several)
        return steps

    def loss(self, step: Step) -> Tensor:
        if step.to_assign:
            self._assign(step.to_assign)
        losses = []
        for half in step.halves:
            targets = self._generator.encode([self._target(index) for index in half], self._recipe.most_tokens)
            losses.append(self._generator.summed_loss([self._sources[index] for index in half], targets))
        # Dividing by the step's own tokens would weigh long targets less wherever they share a step, as under `alike`.
        return torch.stack(losses).sum() / self._mean_step_tokens

    def dev_scores(self) -> dict[str, float]:
        exchanges = int((self._orders != self._default).any(1).sum())
        return {**self._experiment.extractor_scores(self._generator), "exchanges": exchanges}

    def _shown(self, epoch: int) -> list[int]:
        """Every comparative sentence, and this epoch's draw of the others."""
        plain = [index for index, gold in enumerate(self._gold) if not gold]
        random = Random(f"{self._recipe.seed} {epoch} negatives")
        drawn = set(random.sample(plain, round(self._recipe.negatives * len(plain))))
        return [index for index, gold in enumerate(self._gold) if gold or index in drawn]

    def _target(self, index: int) -> str:
        gold = self._gold[index]
        return render([gold[at] for at in self._orders[index, : len(gold)].tolist()])

    def _assign(self, indices: Sequence[int]) -> None:
        self.module.eval()
        # Predictions beyond the number of gold tuples do not count, so decoding may stop a little after their length.
        limit = min(max(self._lengths[index] for index in indices) * 5 // 4, self._recipe.most_tokens)
        predictions = self._generator.predict([self._sentences[index] for index in indices], limit)
        for index, (predicted, _) in zip(indices, predictions, strict=True):
            self._orders[index, : len(self._gold[index])] = torch.tensor(assigned_order(predicted, self._gold[index]))
        self.module.train()


def train(job: Job) -> Manifest:
    recipe = from_table(Recipe, job.recipe)
    experiment = Experiment.of(job, recipe, "extract")
    network, tokenizer = open_pretrained(AutoModelForSeq2SeqLM, experiment.located(recipe.model))
    if network.config.model_type not in ("t5", "mt5"):
        raise InputError(f"{recipe.model} is a {network.config.model_type} model. Expected a T5 or an mT5.")
    generator = Generator(network.to(job.device), tokenizer, recipe.most_tokens)
    _check_vocabulary(generator, experiment, recipe)
    pool_dropout(network)
    schedule = Schedule(recipe.epochs, recipe.seed, recipe.warmup, checkpoint_seconds=600)
    if recipe.alike:
        # Steps of long targets have the large gradients, so clipping would take their weight away again.
        schedule = replace(schedule, clip=math.inf)
    history = fit(Training(experiment, recipe, generator), schedule, experiment.begin(), job.on_step)
    return experiment.finished(write_pretrained(job.out, network, tokenizer), history)


def load(folder: Path, manifest: Manifest, device: torch.device) -> Generator:
    network, tokenizer = open_pretrained(AutoModelForSeq2SeqLM, folder)
    return Generator(network.to(device), tokenizer, manifest.recipe["most_tokens"])


@torch.no_grad()
def order_losses(generator: Generator, examples: Sequence[Example]) -> list[dict[str, float]]:
    """The paper's Figure 5: each sentence's mean cross-entropy in the corpus's order and in the assigned order."""
    sentences, losses = [example.sentence_text for example in examples], []
    for example, source, (predicted, _) in zip(
        examples, generator.encode(sentences), generator.predict(sentences), strict=True
    ):
        gold = [written(quintuple) for quintuple in example.quintuples or ()]
        targets = generator.encode([render(gold), render([gold[at] for at in assigned_order(predicted, gold)])])
        default, assigned = (float(generator.summed_loss([source], [ids])) / len(ids) for ids in targets)
        losses.append({"default": default, "assigned": assigned})
    return losses


def _check_vocabulary(generator: Generator, experiment: Experiment, recipe: Recipe) -> None:
    if experiment.language != "zh":
        return
    tokens = [
        token for ids in generator.encode([example.sentence_text for example in experiment.train]) for token in ids
    ]
    if tokens.count(generator.tokenizer.unk_token_id) > len(tokens) / 10:
        raise InputError(
            f"{recipe.dataset} is Chinese, and the vocabulary of {recipe.model} has no Chinese, so it could neither "
            "read nor write it. Use an mT5: --set model=google/mt5-base."
        )
