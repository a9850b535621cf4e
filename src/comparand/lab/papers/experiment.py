"""What the papers' systems have in common: a recipe's data, batches of it, and the manifest of a finished run."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random
from typing import Any, Literal

from comparand.corpora.examples import Example
from comparand.corpora.loading import load
from comparand.corpora.published import CORPORA
from comparand.errors import InputError
from comparand.evaluation.preference import weighted_f1
from comparand.evaluation.quintuples import exact_f1
from comparand.evaluation.scoring import Question, gold_quintuples, questions
from comparand.lab.training.job import Job
from comparand.lab.training.loop import History
from comparand.lab.training.recipe import Count, known_keys_only
from comparand.model.manifest import Manifest
from comparand.protocols import Extractor, Judge
from comparand.text.language import language_of

Task = Literal["extract", "prefer"]


@known_keys_only
@dataclass(frozen=True, kw_only=True)
class PaperRecipe:
    system: str
    dataset: str
    """A corpus by name, or a labelled file relative to the recipe."""
    dev: str = ""
    """A labelled file to choose the epoch on. By default the corpus's own dev split, or else a tenth of the data."""
    seed: Count = 0


@dataclass(frozen=True)
class Experiment:
    job: Job
    recipe: PaperRecipe
    task: Task
    train: list[Example]
    dev: list[Example]
    started: float = field(default_factory=time.monotonic)

    @classmethod
    def of(cls, job: Job, recipe: PaperRecipe, task: Task) -> "Experiment":
        train = _labelled(job, recipe.dataset, "train", task)
        corpus = CORPORA.get(recipe.dataset.lower())
        if recipe.dev or (corpus and "dev" in corpus.files):
            return cls(job, recipe, task, train, _labelled(job, recipe.dev or recipe.dataset, "dev", task))
        if len(train) < 2:
            raise InputError(f"{recipe.dataset} has one labelled sentence, which leaves none for dev. Add more.")
        Random(0).shuffle(train)
        cut = max(len(train) // 10, 1)
        return cls(job, recipe, task, train[cut:], train[:cut])

    @property
    def language(self) -> str:
        return Counter(language_of(example.sentence_text) for example in self.train).most_common(1)[0][0]

    def begin(self) -> Path:
        """Claim the output folder, and give the path of its checkpoint."""
        return self.job.begin([*self.train, *self.dev])

    def located(self, name: str) -> str:
        """A folder beside the recipe, or else the name as a hub knows it."""
        return str(self.job.base / name) if (self.job.base / name).is_dir() else name

    def extractor_scores(self, system: Extractor) -> dict[str, float]:
        found = system.extract([example.sentence_text for example in self.dev])
        agreed = sum(bool(tuples) == bool(example.quintuples) for tuples, example in zip(found, self.dev, strict=True))
        exact = exact_f1([gold_quintuples(example) for example in self.dev], found)
        return {"score": round(exact, 2), "sentence accuracy": round(100 * agreed / len(found), 2)}

    def judge_scores(self, system: Judge) -> dict[str, float]:
        asked = questions(self.dev)
        judged = [answer.preferred for answer in system.prefer([question.masked for question in asked])]
        return {"score": round(weighted_f1([question.preferred for question in asked], judged), 2)}

    def finished(self, files: Iterable[str], history: History, **facts: Any) -> Manifest:
        """The manifest. The best entry of the history's curve is the model that was kept."""
        seconds = max(history.seconds, time.monotonic() - self.started)
        best = max(reversed(history.curve), key=lambda scores: scores["score"])
        return Manifest(
            system=self.recipe.system,
            languages=[self.language],
            tasks=[self.task],
            recipe=asdict(self.recipe),
            data=[{"name": self.recipe.dataset, "train": len(self.train), "dev": len(self.dev)}],
            training={"minutes": round(seconds / 60, 1), "dev_curve": history.curve, "dev": best, **facts},
        ).with_files(self.job.out, files)


def _labelled(job: Job, name: str, split: str, task: Task) -> list[Example]:
    examples = load(name if name.lower() in CORPORA else str(job.base / name), split, job.data)
    if task == "extract" and any(example.quintuples for example in examples):
        return [example for example in examples if example.quintuples is not None]
    if task == "prefer" and (kept := [example for example in examples if questions([example])]):
        return kept
    needed = "quintuples" if task == "extract" else "verdicts on named rivals"
    raise InputError(f"{job.recipe['system']} learns from {needed}, and {name} has none. Choose another dataset.")


def shuffled_batches(lengths: Sequence[float], size: int, random: Random, alike: bool) -> list[list[int]]:
    """Indices in batches, in a random order. Batches of `alike` lengths need less padding."""
    order = random.sample(range(len(lengths)), len(lengths))
    if alike:
        order.sort(key=lambda index: lengths[index] + 3 * random.random())
    grouped = [order[start : start + size] for start in range(0, len(order), size)]
    random.shuffle(grouped)
    return grouped


def oversampled(asked: Sequence[Question], random: Random, size: int = 0) -> list[Question]:
    """The same number of each class: `size`, or as many as the largest has. A smaller class is drawn from again."""
    classes = [
        [question for question in asked if question.preferred is label]
        for label in sorted({q.preferred for q in asked})
    ]
    size = size or max(map(len, classes))
    return [
        question
        for some in classes
        for question in random.sample(some, min(size, len(some))) + random.choices(some, k=max(size - len(some), 0))
    ]
