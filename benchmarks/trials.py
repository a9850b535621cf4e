"""Try ideas for the English extractor on Camera-COQE's dev split, each against a baseline that lacks only that idea.

    python benchmarks/trials.py DATA

Takes about 70 minutes on two cores, resumes from its checkpoints, and writes benchmarks/results/trials.json.
"""

import argparse
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, LoraModel
from tokenizers import Tokenizer, processors
from transformers import AutoModel, AutoTokenizer

from comparand.evaluation.bootstrap import Bootstrap, Statistics
from comparand.evaluation.quintuples import quintuple_statistics
from comparand.lab.training.adapter import Adapter
from comparand.lab.training.hardware import keep_warm, pool_dropout
from comparand.lab.training.loop import Schedule, fit
from comparand.lab.training.network import Network
from comparand.lab.training.pretrained import from_hub, quieten
from comparand.lab.training.recipe import Recipe, Source
from comparand.lab.training.reviews import Topics
from comparand.lab.training.sources import Split, read_source
from comparand.lab.training.system import System, torch_model
from comparand.lab.training.targets import Instance
from comparand.lab.training.tuning import tune
from comparand.model.encoding import Role
from comparand.model.model import Graph, Model
from comparand.model.outputs import Thresholds

ROOT = Path(__file__).resolve().parents[1]
CAMERA = Source("camera-coqe", repeat=1.3, negatives=0.4)
OWN = Source("labels/sentences/quintuples/en/*.jsonl", repeat=0.6, negatives=0.4)
TAUGHT = Source("labels/sentences/taught/en/*.jsonl", repeat=0.4, negatives=0.06)
SMALL = Recipe("en", "intfloat/e5-small-v2", (CAMERA, OWN), epochs=6, rate=2e-4)
BASE = Recipe("en", "FacebookAI/roberta-base", (CAMERA,), rank=16, epochs=5, rate=7e-4, batch_tokens=512)
MODERN = replace(BASE, encoder="answerdotai/ModernBERT-base")
FIGURES = ("exact_f1", "sentence_accuracy")


class Marked(System):
    """Gives the first token of each sentence outside Camera a role that no other first token has."""

    def __init__(self, recipe: Recipe, network: Network, tokenizer: Tokenizer, splits: Sequence[Split], topics: Topics):
        super().__init__(recipe, network, tokenizer, splits, topics)
        self._apart = [System(recipe, network, tokenizer, [split], topics) for split in splits]

    def batches(self, epoch: int) -> list[list[Instance]]:
        camera, own = (system.batches(epoch) for system in self._apart)
        both = camera + [[*map(self._marked, batch)] for batch in own]
        return [both[index] for index in np.random.default_rng(epoch).permutation(len(both))]

    @staticmethod
    def _marked(instance: Instance) -> Instance:
        return replace(instance, tokens=replace(instance.tokens, roles=[Role.THIRD, *instance.tokens.roles[1:]]))


@dataclass(frozen=True)
class Averaged:
    """Several networks' scores, averaged. Each one's `tokens` pass side by side from its encoder to its elements."""

    graphs: Sequence[Graph]

    def __call__(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        given = [inputs] * len(self.graphs)
        if "tokens" in inputs:
            given = [{**inputs, "tokens": part} for part in np.split(inputs["tokens"], len(self.graphs), -1)]
        outputs = [graph(each) for graph, each in zip(self.graphs, given, strict=True)]
        parts = {name: [each[name] for each in outputs] for name in outputs[0]}
        return {
            name: np.concatenate(all_, -1) if name == "tokens" else np.mean(all_, 0) for name, all_ in parts.items()
        }


def adapted_modernbert() -> tuple[Network, Tokenizer]:
    """Built here because `comparand train` cannot export this family."""
    network = Network(AutoModel.from_pretrained(MODERN.encoder))
    transformer = network.encoder.transformer
    config = LoraConfig(r=MODERN.rank, lora_alpha=2 * MODERN.rank, target_modules=["Wqkv", "Wo", "Wi"])
    LoraModel(transformer, config, "default")
    for value in transformer.parameters():
        value.requires_grad_(value.requires_grad or value.dim() == 1)
    tokenizer = AutoTokenizer.from_pretrained(MODERN.encoder).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.post_processor = processors.Sequence([processors.ByteLevel(trim_offsets=True), tokenizer.post_processor])
    return network, tokenizer


@dataclass(frozen=True)
class Trials:
    data: Path
    work: Path

    def train(self, name: str, recipe: Recipe, kind: type[System] = System) -> Model:
        torch.manual_seed(recipe.seed)
        network, tokenizer = adapted_modernbert() if recipe is MODERN else from_hub(recipe.encoder)
        if recipe is BASE:
            Adapter(network, recipe.rank)
        pool_dropout(network)
        splits = [read_source(source, ROOT, self.data) for source in recipe.data]
        system = kind(recipe, network, tokenizer, splits, Topics.of([], {}))
        fit(system, Schedule(recipe.epochs, recipe.seed, averaging=recipe.averaging), self.work / f"{name}.safetensors")
        return torch_model(network, tokenizer, Thresholds())

    def score(self, model: Model) -> Statistics:
        camera = read_source(CAMERA, ROOT, self.data)
        sentences = [example.sentence_text for example in camera.dev]
        gold = [[each.moved(-example.sentence[0]) for each in example.quintuples or ()] for example in camera.dev]
        found = replace(model, thresholds=tune(model, [camera])[0]).extract(sentences)
        return quintuple_statistics(sentences, gold, found, [example.comparative for example in camera.dev])

    def models(self) -> Iterator[tuple[str, str | None, Model]]:
        """Each trial's name, its baseline's name, and its model."""
        first = self.train("small", SMALL)
        yield "small", None, first
        second = self.train("second-seed", replace(SMALL, seed=1))
        yield "second-seed", "small", second
        encoder, elements = Averaged([first.encoder, second.encoder]), Averaged([first.elements, second.elements])
        yield "two-seeds", "small", replace(first, encoder=encoder, elements=elements)
        yield "convention-mark", "small", self.train("convention-mark", SMALL, Marked)
        yield "taught", "small", self.train("taught", replace(SMALL, data=(CAMERA, OWN, TAUGHT)))
        yield "roberta", None, self.train("roberta", BASE)
        yield "modernbert", "roberta", self.train("modernbert", MODERN)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder of the corpora and reviews/ (see docs/model-card.md)")
    parser.add_argument("--work", type=Path, default=ROOT / "work/trials", help="where the checkpoints go")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("comparand").setLevel(logging.INFO)
    quieten()
    keep_warm()

    trials, scored, results = Trials(args.data, args.work), {}, {}
    for name, baseline, model in trials.models():
        scored[name] = trials.score(model)
        figures = (
            Bootstrap().compare(scored[name], scored[baseline]) if baseline else Bootstrap().estimate(scored[name])
        )
        results[name] = {
            "baseline": baseline,
            "scores": {key: scored[name].scores()[key] for key in FIGURES},
            "differences" if baseline else "intervals": {key: asdict(figures[key]) for key in FIGURES},
        }
        (ROOT / "benchmarks/results/trials.json").write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
