"""AdaBoost, a random forest or an SVM on Sentence-BERT vectors. The classifier is stored as ONNX."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from skl2onnx import to_onnx
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from transformers import AutoModel

from comparand.errors import InputError
from comparand.evaluation.scoring import questions
from comparand.files import write_whole
from comparand.lab.papers.experiment import Experiment, PaperRecipe
from comparand.lab.papers.pixie.classes import CLASSES
from comparand.lab.papers.storage import open_pretrained, write_pretrained
from comparand.lab.papers.vectors import Frozen
from comparand.lab.training.job import Job
from comparand.lab.training.loop import History
from comparand.lab.training.recipe import Flag, Rate, Size, from_table
from comparand.model.decoding import Floats, softmax
from comparand.model.manifest import Manifest
from comparand.model.runtime import Hardware, OnnxGraph
from comparand.records import Judgement

_CLASSIFIER = "classifier.onnx"


@dataclass(frozen=True, kw_only=True)
class Recipe(PaperRecipe):
    """The paper gives no settings, so the defaults are scikit-learn's."""

    model: str
    trees: Size = 100
    depth: Size = 1
    """The depth of AdaBoost's trees."""
    cost: Rate = 1.0
    """The SVM's C."""
    balanced: Flag = False
    """Weigh the classes equally, in the forest and the SVM."""


@dataclass(frozen=True)
class Classifier:
    encoder: Frozen
    graph: OnnxGraph
    margins: bool
    """Whether the graph gives an SVM's margins, whose softmax then stands in for probabilities."""

    def prefer(self, sentences: Sequence[str]) -> list[Judgement]:
        if not sentences:
            return []
        labels, scores = self.graph({"X": sentence_vectors(self.encoder, sentences)}).values()
        chances = (softmax(scores) if self.margins else scores).max(1).clip(0, 1)
        return [Judgement(CLASSES[int(label)], float(chance)) for label, chance in zip(labels, chances, strict=True)]


def sentence_vectors(encoder: Frozen, sentences: Sequence[str]) -> Floats:
    """The mean of all the tokens, as Sentence-BERT takes it, at unit length."""
    means = torch.stack([vectors.states.mean(0) for vectors in encoder.read(sentences)])
    return torch.nn.functional.normalize(means).numpy()


def estimator(recipe: Recipe) -> Any:
    weights = "balanced" if recipe.balanced else None
    if recipe.system == "svm":
        return SVC(C=recipe.cost, class_weight=weights)
    if recipe.system == "random-forest":
        return RandomForestClassifier(recipe.trees, class_weight=weights, random_state=recipe.seed, n_jobs=-1)
    tree = DecisionTreeClassifier(max_depth=recipe.depth, max_features="sqrt" if recipe.depth > 1 else None)
    return AdaBoostClassifier(tree, n_estimators=recipe.trees, random_state=recipe.seed)


def write_classifier(folder: Path, fitted: Any, vectors: Floats) -> None:
    graph = to_onnx(fitted, vectors[:1], options={id(fitted): {"zipmap": False}})
    write_whole(folder / _CLASSIFIER, graph.SerializeToString())


def train(job: Job) -> Manifest:
    recipe = from_table(Recipe, job.recipe)
    experiment = Experiment.of(job, recipe, "prefer")
    asked = questions(experiment.train)
    if missing := set(CLASSES) - {question.preferred for question in asked}:
        raise InputError(
            f"{recipe.dataset} has no {min(missing)} verdict to train on. {recipe.system} needs all three."
        )
    network, tokenizer = open_pretrained(AutoModel, experiment.located(recipe.model))
    experiment.begin()
    encoder = Frozen(network.to(job.device), tokenizer)
    vectors = sentence_vectors(encoder, [question.masked for question in asked])
    fitted = estimator(recipe).fit(vectors, np.array([CLASSES.index(question.preferred) for question in asked]))
    write_classifier(job.out, fitted, vectors)
    history = History(curve=[experiment.judge_scores(_classifier(job.out, encoder, recipe.system))])
    return experiment.finished([_CLASSIFIER, *write_pretrained(job.out, network, tokenizer)], history)


def load(folder: Path, manifest: Manifest, device: torch.device) -> Classifier:
    network, tokenizer = open_pretrained(AutoModel, folder)
    return _classifier(folder, Frozen(network.to(device), tokenizer), manifest.system)


def _classifier(folder: Path, encoder: Frozen, system: str) -> Classifier:
    return Classifier(encoder, OnnxGraph(folder / _CLASSIFIER, Hardware("cpu")), margins=system == "svm")
