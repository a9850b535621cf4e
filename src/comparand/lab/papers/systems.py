"""Which module trains and opens each of the papers' systems."""

from pathlib import Path
from typing import Protocol

import torch

from comparand.errors import InputError
from comparand.lab.papers.experiment import PaperRecipe
from comparand.lab.training.hardware import device_named
from comparand.lab.training.job import Job
from comparand.model.manifest import OWN_SYSTEM, PAPER_SYSTEMS, Manifest
from comparand.model.runtime import Hardware
from comparand.protocols import Extractor, Judge


class Implementation(Protocol):
    """What the module of a system defines."""

    @property
    def Recipe(self) -> type[PaperRecipe]: ...

    def train(self, job: Job) -> Manifest: ...

    def load(self, folder: Path, manifest: Manifest, device: torch.device) -> Extractor | Judge: ...


def train(job: Job) -> Manifest:
    return implementation(job.recipe["system"]).train(job)


def load(folder: Path, manifest: Manifest, hardware: Hardware) -> Extractor | Judge:
    module, device = implementation(manifest.system), device_named(hardware.device)
    try:
        return module.load(folder, manifest, device)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(f"Cannot load the model {folder}: {str(error).strip().splitlines()[0]}") from error


def implementation(system: str) -> Implementation:
    """The system's module. Each is imported on demand, since only some need spaCy or scikit-learn."""
    try:
        match system:
            case "unicoqe" | "vanilla":
                from comparand.lab.papers.unicoqe import system as generative

                return generative
            case "csr-crf" | "joint-crf":
                from comparand.lab.papers.multistage import classical as crfs

                return crfs
            case "multistage-lstm" | "multistage-bert":
                from comparand.lab.papers.multistage import neural

                return neural
            case "adaboost" | "random-forest" | "svm":
                from comparand.lab.papers.pixie import classical

                return classical
            case "bert" | "albert" | "deberta" | "xlnet":
                from comparand.lab.papers.pixie import transformer

                return transformer
            case "ed-gat":
                from comparand.lab.papers.pixie import edgat

                return edgat
    except ModuleNotFoundError as error:
        hint = 'In a clone of comparand, run: pip install ".[papers]"'
        raise InputError(f"{system} needs {error.name}. {hint}") from error
    raise InputError(f"The recipe's system is {system!r}. Expected one of: {', '.join([OWN_SYSTEM, *PAPER_SYSTEMS])}.")
