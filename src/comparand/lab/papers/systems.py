"""Which module trains and opens each of the papers' systems."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from comparand.errors import InputError
from comparand.lab.training.hardware import device_named
from comparand.lab.training.job import Job
from comparand.model.manifest import OWN_SYSTEM, PAPER_SYSTEMS, Manifest
from comparand.protocols import Extractor, Judge


def train(job: Job) -> Manifest:
    system = job.recipe["system"]
    if not isinstance(system, str) or system not in PAPER_SYSTEMS:
        raise InputError(
            f"The recipe's system is {system!r}. Expected one of: {', '.join([OWN_SYSTEM, *PAPER_SYSTEMS])}."
        )
    manifest: Manifest = _module(system).train(job)
    return manifest


def load(folder: Path, manifest: Manifest, device: str) -> Extractor | Judge:
    module, chosen = _module(manifest.system), device_named(device)
    with _damage_named(folder):
        system: Extractor | Judge = module.load(folder, manifest, chosen)
    return system


def _module(system: str) -> ModuleType:
    try:
        return import_module(f"{__package__}.{PAPER_SYSTEMS[system]}")
    except ModuleNotFoundError as error:
        raise InputError(
            f'{system} needs {error.name}. In a clone of comparand, run: pip install ".[papers]"'
        ) from error


@contextmanager
def _damage_named(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(f"Cannot load the model {folder}: {str(error).strip().splitlines()[0]}") from error
