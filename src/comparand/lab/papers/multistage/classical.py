"""Multi-Stage CSR-CRF and Joint CRF: a feature CRF for each element, then stages 2 and 3 on frozen BERT vectors."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pycrfsuite
import torch
from spacy.language import Language
from spacy.tokens import Doc
from transformers import AutoModel

from comparand.corpora.examples import Example, Offsets
from comparand.files import write_whole
from comparand.lab.papers.experiment import Experiment, PaperRecipe
from comparand.lab.papers.multistage.elements import ROLES, Elements, gold_elements, spans_of, tags_of
from comparand.lab.papers.multistage.features import joint_features, word_features
from comparand.lab.papers.multistage.pairing import PAIRING, Pairing, Stages
from comparand.lab.papers.multistage.rules import Rules, mine_keywords, patterns
from comparand.lab.papers.parsing import PARSER, open_parser, write_parser
from comparand.lab.papers.storage import open_pretrained, read_module, write_module, write_pretrained
from comparand.lab.papers.vectors import Frozen, writable
from comparand.lab.training.job import Job
from comparand.lab.training.loop import History
from comparand.lab.training.recipe import Amount, Count, from_table
from comparand.model.manifest import Manifest

_RULES, _CRFS = "rules.json", [f"{role}.crfsuite" for role in ROLES]


@dataclass(frozen=True, kw_only=True)
class Recipe(PaperRecipe):
    model: str
    layers: Count = 0
    """Read the span vectors off this layer of the model. 0 is the last."""
    parser: str = ""
    radius: Count = 5
    support: Count = 5
    """The minimum number of sentences for a keyword or a rule."""
    confidence: Amount = 0.7
    iterations: Count = 100
    penalty: Amount = 0.1
    """The CRFs' L2 penalty."""


@dataclass(frozen=True)
class Tagger:
    """Stage 1. With `rules` it is CSR-CRF; without, a sentence is comparative if anything is tagged."""

    recipe: Recipe
    parser: Language
    keywords: frozenset[str]
    rules: Rules | None
    crfs: Sequence[pycrfsuite.Tagger] = ()

    def features(self, doc: Doc) -> list[list[str]]:
        return word_features(doc) if self.rules else joint_features(doc, self.keywords)

    def tag(self, sentences: Sequence[str]) -> list[Elements | None]:
        return [self._elements(doc) for doc in self.parser.pipe(map(writable, sentences))]

    def _elements(self, doc: Doc) -> Elements | None:
        if self.rules and not self.rules.accept(patterns(doc, self.keywords, self.recipe.radius)):
            return None
        features = pycrfsuite.ItemSequence(self.features(doc))
        elements = tuple(spans_of(_offsets(doc), crf.tag(features)) for crf in self.crfs)
        return elements if self.rules or any(elements) else None


def train(job: Job) -> Manifest:
    recipe = from_table(Recipe, job.recipe)
    experiment = Experiment.of(job, recipe, "extract")
    parser = open_parser(recipe.parser and experiment.located(recipe.parser), experiment.language)
    depth = {"num_hidden_layers": recipe.layers} if recipe.layers else {}
    network, tokenizer = open_pretrained(AutoModel, experiment.located(recipe.model), **depth)
    experiment.begin()
    tagger = _trained_tagger(recipe, parser, experiment.train, job.out)
    stages = Stages(tagger, Frozen(network.to(job.device), tokenizer), Pairing(network.config.hidden_size))
    stages.pairing.fit(experiment.train, tagger, stages.encoder)
    mined = {"keywords": sorted(tagger.keywords), "rules": tagger.rules and asdict(tagger.rules)}
    write_whole(job.out / _RULES, json.dumps(mined))
    files = [_RULES, *_CRFS, write_module(job.out / PAIRING, stages.pairing), *write_parser(job.out, parser)]
    history = History(curve=[experiment.extractor_scores(stages)])
    return experiment.finished([*files, *write_pretrained(job.out, network, tokenizer)], history)


def load(folder: Path, manifest: Manifest, device: torch.device) -> Stages:
    mined = json.loads((folder / _RULES).read_text(encoding="utf-8"))
    parser, rules = open_parser(folder / PARSER, manifest.languages[0]), mined["rules"] and Rules(**mined["rules"])
    tagger = Tagger(from_table(Recipe, manifest.recipe), parser, frozenset(mined["keywords"]), rules, _crfs(folder))
    network, tokenizer = open_pretrained(AutoModel, folder)
    stages = Stages(tagger, Frozen(network.to(device), tokenizer), Pairing(network.config.hidden_size))
    read_module(folder / PAIRING, stages.pairing)
    return stages


def _trained_tagger(recipe: Recipe, parser: Language, examples: Sequence[Example], folder: Path) -> Tagger:
    docs = list(parser.pipe(writable(example.sentence_text) for example in examples))
    comparative = [bool(example.quintuples) for example in examples]
    keywords = frozenset(mine_keywords(docs, comparative, recipe.support, recipe.confidence))
    tagger = Tagger(recipe, parser, keywords, None)
    if recipe.system == "csr-crf":
        matched = [patterns(doc, keywords, recipe.radius) for doc in docs]
        tagger = replace(tagger, rules=Rules.fit(matched, comparative, recipe.support, recipe.confidence))
    taught = [
        (pycrfsuite.ItemSequence(tagger.features(doc)), _offsets(doc), gold_elements(example))
        for doc, example in zip(docs, examples, strict=True)
        if example.quintuples or not tagger.rules
    ]
    for role, name in enumerate(_CRFS):
        trainer = pycrfsuite.Trainer(params={"c2": recipe.penalty, "max_iterations": recipe.iterations}, verbose=False)
        for features, tokens, elements in taught:
            trainer.append(features, tags_of(tokens, elements[role]))
        trainer.train(str(folder / name))
    return replace(tagger, crfs=_crfs(folder))


def _crfs(folder: Path) -> list[pycrfsuite.Tagger]:
    crfs = [pycrfsuite.Tagger() for _ in _CRFS]
    for crf, name in zip(crfs, _CRFS, strict=True):
        crf.open(str(folder / name))
    return crfs


def _offsets(doc: Doc) -> list[Offsets]:
    return [(token.idx, token.idx + len(token)) for token in doc]
