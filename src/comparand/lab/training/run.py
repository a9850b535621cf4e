"""`train`: a recipe or a labelled file in, a model folder out."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from comparand.corpora.loading import load
from comparand.corpora.published import CORPORA
from comparand.errors import InputError
from comparand.lab.training.hardware import keep_warm
from comparand.lab.training.job import STATE, Job
from comparand.lab.training.own import train_own
from comparand.lab.training.pretrained import quieten
from comparand.model.manifest import MANIFEST, Manifest
from comparand.model.models import DEFAULT, shipped_folders
from comparand.text.language import review_language

_FEW, _SAMPLE = 500, 2000


def fine_tuning_recipe(name: str, data: Path | None) -> dict[str, Any]:
    """The recipe for a labelled file or a corpus: go on from the shipped model of its language."""
    examples = load(name, data=data)
    taught = tuple(shipped_folders())
    languages = Counter(review_language(each.sentence_text, taught=taught) for each in examples[:_SAMPLE])
    [(language, _)] = languages.most_common(1)
    few = len(examples) < _FEW
    source = {"name": name} if name.lower() in CORPORA else {"name": name, "dev_share": 0.2 if few else 0.1}
    settings = {"epochs": 8 if few else 4, "rate": 3e-5, "head_rate": 2e-4, "batch_tokens": 256 if few else 768}
    return {"language": language, "encoder": DEFAULT, "data": [source], **settings}


def train(job: Job, system: Callable[[Job], Manifest] = train_own) -> Manifest:
    """Run the job, or go on with it, and write the manifest that completes its folder."""
    ours = (job.out / STATE).exists() or (job.out / MANIFEST).exists()
    if job.out.exists() and not ours and (job.out.is_file() or any(job.out.iterdir())):
        raise InputError(f"{job.out} exists and is not a model folder. Choose a new or empty folder.")
    (job.out / STATE).mkdir(parents=True, exist_ok=True)
    keep_warm()
    quieten()
    try:
        with FileLock(job.out / STATE / "lock", timeout=0):
            manifest = system(job)
            manifest.write(job.out)
    except Timeout as error:
        raise InputError(f"Another `comparand train` is writing to {job.out}.") from error
    return manifest
