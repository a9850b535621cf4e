"""ED-GAT: graph attention over the dependency parse, read out at the two entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from spacy.language import Language
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, elu, leaky_relu, pad
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from comparand.evaluation.preference import weighted_f1
from comparand.evaluation.scoring import questions
from comparand.lab.papers.experiment import Experiment, PaperRecipe, shuffled_batches
from comparand.lab.papers.parsing import PARSER, open_parser, write_parser
from comparand.lab.papers.pixie.classes import CLASSES, judgement_of
from comparand.lab.papers.pixie.graphs import Graph, graphs_of
from comparand.lab.papers.storage import open_pretrained, read_module, write_module, write_pretrained
from comparand.lab.papers.vectors import Frozen
from comparand.lab.training.hardware import pool_dropout
from comparand.lab.training.job import Job
from comparand.lab.training.loop import Schedule, fit
from comparand.lab.training.recipe import Amount, Count, Flag, Rate, Share, Size, from_table
from comparand.model.encoding import batches
from comparand.model.manifest import Manifest
from comparand.records import Judgement

_WEIGHTS, _BATCH_NODES = "gat.safetensors", 1024


@dataclass(frozen=True, kw_only=True)
class Recipe(PaperRecipe):
    model: str
    parser: str = ""
    layers: Count = 8
    heads: Size = 6
    width: Size = 50
    """The size of each attention head."""
    dropout: Share = 0.3
    residual: Flag = False
    """Add each layer's input to its output, with which a deep stack learns in far fewer epochs."""
    epochs: Size = 30
    batch: Size = 16
    rate: Rate = 5e-4
    decay: Flag = False
    """Decay the learning rate linearly to zero."""
    weight_decay: Amount = 1e-4
    alike: Flag = False
    """Make each batch from sentences of like length."""


class Attention(nn.Module):
    """One graph attention layer (Veličković et al., 2018)."""

    def __init__(self, heads: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(heads * width, heads * width, bias=False)
        self.attend = nn.Parameter(torch.randn(heads, width, 2) / width**0.5)
        nn.init.xavier_uniform_(self.project.weight, gain=2**0.5)

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        projected = self.project(nodes).unflatten(2, self.attend.shape[:2]).transpose(1, 2)
        own, neighbour = (projected @ self.attend).unbind(-1)
        scores = leaky_relu(own.unsqueeze(3) + neighbour.unsqueeze(2), 0.2).masked_fill(~edges.unsqueeze(1), -1e4)
        return elu(scores.softmax(-1) @ projected).transpose(1, 2).flatten(2)


class Network(nn.Module):
    def __init__(self, inputs: int, recipe: Recipe) -> None:
        super().__init__()
        width, self._residual = recipe.heads * recipe.width, recipe.residual
        self.project = nn.Sequential(nn.Dropout(recipe.dropout), nn.Linear(inputs, width))
        self.layers = nn.ModuleList(Attention(recipe.heads, recipe.width) for _ in range(recipe.layers))
        self.classify = nn.Linear(2 * width, len(CLASSES))

    def forward(self, graphs: Sequence[Graph]) -> Tensor:
        """Logits in the order of CLASSES. The layers themselves say BETTER, NONE or WORSE of the first entity."""
        device = self.classify.weight.device
        nodes = self.project(pad_sequence([graph.nodes for graph in graphs], batch_first=True).to(device))
        edges = torch.stack([pad(graph.edges, (0, nodes.shape[1] - len(graph.edges)) * 2) for graph in graphs]).to(
            device
        )
        for layer in self.layers:
            nodes = (nodes + layer(nodes, edges)) / 2**0.5 if self._residual else layer(nodes, edges)
        logits = self.classify(nodes[:, :2].flatten(1))
        current_first = torch.tensor([[graph.current_first] for graph in graphs], device=device)
        return torch.where(current_first, logits, logits.flip(1))

    @torch.no_grad()
    def judge(self, graphs: Sequence[Graph]) -> list[Judgement]:
        chances = torch.zeros(len(graphs), len(CLASSES))
        for batch in batches([len(graph.nodes) for graph in graphs], _BATCH_NODES):
            chances[batch] = self([graphs[index] for index in batch]).softmax(-1).cpu()
        return [judgement_of(row) for row in chances]


@dataclass(frozen=True)
class Classifier:
    parser: Language
    encoder: Frozen
    network: Network

    def prefer(self, sentences: Sequence[str]) -> list[Judgement]:
        return self.network.judge(graphs_of(sentences, self.parser, self.encoder))


class Training:
    def __init__(self, experiment: Experiment, recipe: Recipe, classifier: Classifier) -> None:
        self.module, self._recipe = classifier.network, recipe
        train, self._dev = questions(experiment.train), questions(experiment.dev)
        self._graphs, self._dev_graphs = (
            graphs_of([question.masked for question in some], classifier.parser, classifier.encoder)
            for some in (train, self._dev)
        )
        self._labels = torch.tensor([CLASSES.index(question.preferred) for question in train])

    def optimizer(self) -> torch.optim.Optimizer:
        recipe = self._recipe
        return torch.optim.Adam(self.module.parameters(), recipe.rate, weight_decay=recipe.weight_decay, fused=True)

    def batches(self, epoch: int) -> list[list[int]]:
        sizes, random = [len(graph.nodes) for graph in self._graphs], Random(f"{self._recipe.seed} {epoch}")
        return shuffled_batches(sizes, self._recipe.batch, random, self._recipe.alike)

    def loss(self, batch: list[int]) -> Tensor:
        logits = self.module([self._graphs[index] for index in batch])
        return cross_entropy(logits, self._labels[batch].to(logits.device))

    def dev_scores(self) -> dict[str, float]:
        judged = [answer.preferred for answer in self.module.judge(self._dev_graphs)]
        return {"score": round(weighted_f1([question.preferred for question in self._dev], judged), 2)}


def train(job: Job) -> Manifest:
    recipe = from_table(Recipe, job.recipe)
    experiment = Experiment.of(job, recipe, "prefer")
    parser = open_parser(recipe.parser and experiment.located(recipe.parser), experiment.language)
    encoder, tokenizer = open_pretrained(AutoModel, experiment.located(recipe.model))
    checkpoint = experiment.begin()
    torch.manual_seed(recipe.seed)
    classifier = _classifier(parser, encoder, tokenizer, recipe, job.device)
    pool_dropout(classifier.network)
    schedule = Schedule(recipe.epochs, recipe.seed, warmup=0.0, decay=recipe.decay, bfloat16=False)
    history = fit(Training(experiment, recipe, classifier), schedule, checkpoint, job.on_step)
    files = [*write_pretrained(job.out, encoder, tokenizer), *write_parser(job.out, parser)]
    return experiment.finished([*files, write_module(job.out / _WEIGHTS, classifier.network)], history)


def load(folder: Path, manifest: Manifest, device: torch.device) -> Classifier:
    parser, recipe = open_parser(folder / PARSER, manifest.languages[0]), from_table(Recipe, manifest.recipe)
    classifier = _classifier(parser, *open_pretrained(AutoModel, folder), recipe, device)
    read_module(folder / _WEIGHTS, classifier.network)
    return classifier


def _classifier(parser: Language, encoder: Any, tokenizer: Any, recipe: Recipe, device: torch.device) -> Classifier:
    network = Network(encoder.config.hidden_size, recipe).to(device)
    return Classifier(parser, Frozen(encoder.to(device), tokenizer), network)
