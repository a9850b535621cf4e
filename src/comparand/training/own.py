"""Training our own network from a recipe, through to a finished model folder."""

import logging
from dataclasses import asdict, replace
from pathlib import Path

import torch
from tokenizers import Tokenizer

from comparand.errors import InputError
from comparand.inference.manifest import MANIFEST, OWN_SYSTEM, Manifest
from comparand.inference.models import DEFAULT, SHIPPED
from comparand.inference.outputs import Thresholds
from comparand.inference.runtime import GATE, Hardware, open_model
from comparand.training.export import export
from comparand.training.figures import dev_figures
from comparand.training.gate import GateData, distil_gate
from comparand.training.hardware import pool_dropout
from comparand.training.job import Job
from comparand.training.loop import Schedule, fit
from comparand.training.network import Network
from comparand.training.pretrained import from_folder, from_hub
from comparand.training.recipe import Recipe, from_table
from comparand.training.sources import Split, read_source
from comparand.training.system import System
from comparand.training.tuning import tune

log = logging.getLogger(__name__)


def train_own(job: Job) -> Manifest:
    recipe = from_table(Recipe, job.recipe)
    splits = [read_source(source, job.base, job.data) for source in recipe.data]
    if not any(split.dev for split in splits):
        raise InputError(
            "No sentence is left for dev, on which the checkpoint is chosen. Raise dev_share, or add data."
        )
    gate_data = _gate_data(job, recipe, splits)
    torch.manual_seed(recipe.seed)
    network, tokenizer, parent = _start(recipe, job.base)
    pool_dropout(network)
    checkpoint = job.begin([example for split in splits for example in (*split.train, *split.dev)])
    system = System(recipe, network.to(job.device), tokenizer, splits)
    history = fit(system, Schedule(recipe.epochs, recipe.seed, averaging=recipe.averaging), checkpoint, job.on_step)

    log.info("Exporting, and tuning the thresholds of the quantised model on dev")
    files = export(network, tokenizer, job.out)
    manifest = Manifest(
        system=OWN_SYSTEM,
        language=recipe.language,
        tasks=sorted({*_tasks(splits), *(parent.tasks if parent else ())}),
        thresholds=parent.thresholds if parent else asdict(Thresholds()),
        recipe=asdict(recipe),
        data=[{"name": split.source.name, "train": len(split.train), "dev": len(split.dev)} for split in splits],
    ).with_files(job.out, files)
    model = open_model(job.out, manifest, Hardware())
    thresholds, scores = tune(model, splits)
    thresholds = replace(thresholds, gate=0.0)
    model = replace(model, thresholds=thresholds)
    if recipe.gate_reviews:
        words = network.encoder.transformer.get_input_embeddings().weight.detach()
        gate, gate_scores = distil_gate(model, words, recipe, gate_data, job.out)
        thresholds, scores, files = replace(thresholds, gate=gate), scores | gate_scores, [*files, GATE]
    training = {"minutes": round(history.seconds / 60, 1), "dev_curve": history.curve, "dev": scores}
    manifest = replace(manifest, thresholds=asdict(thresholds), training=training, figures=dev_figures(model, splits))
    return manifest.with_files(job.out, files)


def _start(recipe: Recipe, base: Path) -> tuple[Network, Tokenizer, Manifest | None]:
    folder = SHIPPED / recipe.language if recipe.encoder == DEFAULT else base / recipe.encoder
    if (folder / MANIFEST).exists():
        return *from_folder(folder), Manifest.read(folder)
    return *from_hub(str(folder) if folder.is_dir() else recipe.encoder, recipe.layers), None


def _tasks(splits: list[Split]) -> list[str]:
    examples = [example for split in splits for example in split.train]
    extracts = any(example.quintuples for example in examples)
    tasks = {
        "extract": extracts,
        "prefer": any(example.rivals for example in examples),
        "analyze": any(example.complete for example in examples),
    }
    return [task for task, learned in tasks.items() if learned]


def _gate_data(job: Job, recipe: Recipe, splits: list[Split]) -> GateData:
    """Labels on other review files are left out, so that those files can measure the gate."""
    files, dev_files = ([*map(job.review_file, names)] for names in (recipe.gate_reviews, recipe.gate_dev_reviews))
    examples = [each for split in splits for each in split.train if each.domain in ("", *recipe.gate_reviews)]
    return GateData(files, dev_files, [example for example in examples if example.complete])
