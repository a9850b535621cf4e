"""Training our own network from a recipe, through to a finished model folder."""

import logging
from collections import Counter
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean

import torch

from comparand.corpora.examples import Example
from comparand.errors import InputError
from comparand.files import write_whole
from comparand.lab.training.adapter import ADAPTER, Adapter
from comparand.lab.training.aspects import FEWEST_TAGGED, add_tagger
from comparand.lab.training.cascade import Cascade, gate_threshold
from comparand.lab.training.emoji import add_emoji
from comparand.lab.training.export import export
from comparand.lab.training.figures import dev_figures, sentence_outcomes
from comparand.lab.training.gate import GateData, distil_gate, sample_sentences
from comparand.lab.training.hardware import pool_dropout
from comparand.lab.training.job import Job
from comparand.lab.training.languages import tune_languages
from comparand.lab.training.loop import Schedule, fit
from comparand.lab.training.pretrained import from_folder, from_hub
from comparand.lab.training.recipe import Recipe, from_table
from comparand.lab.training.review_tuning import FEWEST_TO_TUNE
from comparand.lab.training.reviews import Topics
from comparand.lab.training.sources import Split, read_source
from comparand.lab.training.system import System
from comparand.lab.training.tuning import dev_reviews, tune
from comparand.lab.training.vocabulary import trim_vocabulary
from comparand.model.manifest import MANIFEST, OWN_SYSTEM, Manifest
from comparand.model.models import DEFAULT, shipped_folders
from comparand.model.outputs import Thresholds
from comparand.model.runtime import ASPECTS, GATE, Hardware, OnnxGraph, open_model
from comparand.reading.reader import read_reviews

log = logging.getLogger(__name__)

_VOCABULARY_REVIEWS = 4000


def train_own(job: Job) -> Manifest:
    recipe = from_table(Recipe, job.recipe)
    splits = [read_source(source, job.base, job.data) for source in recipe.data]
    if not any(split.dev for split in splits):
        raise InputError(
            "No sentence is left for dev, on which the checkpoint is chosen. Raise dev_share, or add data."
        )
    gate_data = _gate_data(job, recipe, splits)
    origin = _shipped(recipe) if recipe.encoder == DEFAULT else job.base / recipe.encoder
    parent = Manifest.read(origin) if (origin / MANIFEST).exists() else None
    if not (recipe.epochs or parent or recipe.adapter):
        raise InputError(f"epochs must not be zero, since the encoder {recipe.encoder} is not a trained model folder.")
    torch.manual_seed(recipe.seed)
    name = str(origin) if origin.is_dir() else recipe.encoder
    network, tokenizer = from_folder(origin) if parent else from_hub(name, recipe.layers)
    if recipe.vocabulary:
        examples = [example for split in splits for example in split.train]
        tokenizer = trim_vocabulary(network, tokenizer, recipe.vocabulary, examples, _texts(job, recipe, examples))
    unchanged = parent is not None and not (recipe.epochs or recipe.adapter or recipe.vocabulary)
    reviews = [example for split in splits for example in split.train if example.whole]
    topics = Topics.of(reviews if recipe.epochs else [], parent.training.get("topics", {}) if parent else {})
    if reviews and recipe.epochs:
        tokenizer = add_emoji(network, tokenizer)
        network.add_judge(len(topics.counts))
    adapter = Adapter(network, recipe.rank) if recipe.rank and not unchanged else None
    if adapter and recipe.adapter:
        adapter.read(job.base / recipe.adapter)
    checkpoint = job.begin([example for split in splits for example in (*split.train, *split.dev)])
    training: dict[str, object] = {}
    if recipe.epochs:
        pool_dropout(network)
        system = System(recipe, network.to(job.device), tokenizer, splits, topics)
        start = {name: value.clone() for name, value in network.state_dict().items()} if recipe.retained else {}
        history = fit(system, Schedule(recipe.epochs, recipe.seed, averaging=recipe.averaging), checkpoint, job.on_step)
        for name, value in network.state_dict().items() if start else ():
            value.lerp_(start[name], recipe.retained)
        training = {"minutes": round(history.seconds / 60, 1), "dev_curve": history.curve}
    elif parent:
        record = {"recipe": parent.recipe, "data": parent.data, **parent.training}
        training = {"network": parent.training.get("network", record)}
    if adapter:
        adapter.merge(job.out)

    log.info("Exporting, and tuning the thresholds of the quantised model on dev")
    files = export(network, tokenizer, job.out, origin if unchanged else None) + ([ADAPTER] if adapter else [])
    manifest = Manifest(
        system=OWN_SYSTEM,
        languages=list(recipe.languages),
        tasks=sorted({*_tasks(splits), *(parent.tasks if parent else ())}),
        topics=topics.given_out,
        thresholds=parent.thresholds if parent else asdict(Thresholds()),
        recipe=asdict(recipe),
        data=[{"name": split.source.name, "train": len(split.train), "dev": len(split.dev)} for split in splits],
    ).with_files(job.out, files)
    model = open_model(job.out, manifest, Hardware())
    dev = dev_reviews(model, splits)
    thresholds, scores = tune(model, splits, dev)
    model = replace(model, thresholds=thresholds)

    tagged = [example for split in splits for example in split.train if example.aspects is not None]
    if len(tagged) >= FEWEST_TAGGED and not network.judge:
        tagged_dev = [example for split in splits for example in split.dev if example.aspects is not None]
        aspect, aspect_scores = add_tagger(model, tagged, tagged_dev, job.out, recipe.seed)
        thresholds, scores, files = replace(thresholds, aspect=aspect), scores | aspect_scores, [*files, ASPECTS]
    if recipe.gate_reviews:
        words = network.encoder.transformer.get_input_embeddings().weight.detach()
        # Training leaves the word table alone, so the parent's gate still reads it.
        earlier = origin / GATE if parent and GATE in parent.files else None
        distil_gate(model, words, recipe, gate_data, job.out, earlier)
        files.append(GATE)
    # A gate mimics one network's mistakes too, so only a network that did not change inherits it.
    heritable = ({GATE} if unchanged else set()) | (set() if network.judge else {ASPECTS})
    for inherited in heritable.intersection(parent.files if parent else ()).difference(files):
        write_whole(job.out / inherited, (origin / inherited).read_bytes())
        files.append(inherited)

    gate = OnnxGraph(job.out / GATE, Hardware()) if GATE in files else None
    model = replace(model, gate=gate, thresholds=thresholds if gate else replace(thresholds, gate=0.0))
    unseen = sample_sentences(gate_data.dev_files, recipe.languages, recipe.gate_sentences // 10, Random(recipe.seed))
    if unseen and not (dev and len(dev.reviews) >= FEWEST_TO_TUNE):
        model = replace(model, thresholds=replace(model.thresholds, gate=gate_threshold(model, unseen)))
    if dev and dev.reviews:
        cascade = Cascade(model, dev)
        model = replace(model, thresholds=cascade.tuned(model.thresholds, gate is not None, recipe.gate_cost))
        own, outcomes = tune_languages(dev, model.thresholds, recipe.languages, cascade.passed(model.thresholds))
    else:
        own, outcomes = {}, list(sentence_outcomes(model, splits))
    if unseen:
        scores["gate passes"] = round(100 * fmean(model.worth_reading(unseen)), 2)
    return replace(
        manifest,
        thresholds=asdict(model.thresholds),
        language_thresholds=(parent.language_thresholds if parent else {}) | own,
        training={**training, "topics": topics.counts, "dev": scores},
        figures=dev_figures(outcomes, recipe.languages),
    ).with_files(job.out, files)


def _shipped(recipe: Recipe) -> Path:
    shipped = shipped_folders()
    if language := next((each for each in recipe.languages if each in shipped), None):
        return shipped[language]
    # The model of most languages is the best start for a new one.
    return Counter(shipped.values()).most_common(1)[0][0]


def _texts(job: Job, recipe: Recipe, examples: list[Example]) -> list[str]:
    files = (islice(read_reviews(job.review_file(name)), _VOCABULARY_REVIEWS) for name in recipe.vocabulary_reviews)
    unlabelled = (text for reviews in files for review in reviews for text in review.fields().values())
    return list(dict.fromkeys([*(example.text for example in examples), *unlabelled]))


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
    return GateData(files, dev_files, [example for example in examples if example.complete and not example.whole])
