"""The cross-dataset experiment of the paper's Table 6."""

from pathlib import Path
from random import Random

from comparand.corpora.loading import load
from comparand.evaluation.scoring import Report, questions, score_judge
from comparand.lab.papers import systems
from comparand.lab.papers.experiment import oversampled
from comparand.model.manifest import Manifest
from comparand.model.models import Models

# The paper gives no size, but its four accuracies are all multiples of 1/1800.
_PER_CLASS = 600


def cross_scores(folder: Path, data: Path | None = None, device: str = "auto") -> Report:
    """Score a model on the test split of its recipe's `cross` corpus, balanced as its training data was."""
    examples = load(Manifest.read(folder).recipe["cross"], "test", data)
    drawn = oversampled(questions(examples), Random(0), _PER_CLASS)
    models = Models(folder, device=device, open_paper_system=systems.load)
    return score_judge(models, [examples[question.example] for question in drawn])
