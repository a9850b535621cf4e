"""Opening a model by name. This is the only way from the product into `lab`, which needs torch."""

import logging
from os import PathLike
from pathlib import Path

from filelock import FileLock

from comparand.errors import InputError
from comparand.files import user_cache
from comparand.model.manifest import MANIFEST, Manifest
from comparand.model.models import DEFAULT, Models
from comparand.model.runtime import Hardware
from comparand.protocols import Extractor, Judge

log = logging.getLogger(__name__)

LARGE = "large"
ADAPTERS = Path(__file__).parent / "adapters"


def open_models(
    name: str | PathLike[str] = DEFAULT, *, device: str = "auto", threads: int | None = None, invented: bool = False
) -> Models:
    """The models that `name` stands for: `default`, `large`, or a folder of any system that `train` writes.

    The keywords are those of `Models`.
    """
    if name == LARGE:
        # It was taught sentences alone, so whole reviews stay with the shipped judge.
        return Models(_built(LARGE), device=device, threads=threads, invented=invented, shipped_judge=True)
    return Models(name, device=device, threads=threads, invented=invented, open_paper_system=_open_paper_system)


def _built(name: str) -> Path:
    """The folder of a model that ships as an adapter. It is built on first use."""
    source = Manifest.read(ADAPTERS / name)
    folder = user_cache() / "models" / f"{name}-{source.fingerprint[:12]}"
    if (folder / MANIFEST).exists():
        return folder
    try:
        from comparand.lab.training.rebuilding import build_from_adapter
    except ModuleNotFoundError as error:
        hint = 'In a clone of comparand, run: pip install ".[train]"'
        raise InputError(f"The model {name} is built on first use, which needs {error.name}. {hint}") from error
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not (folder / MANIFEST).exists():
            encoder = source.recipe["encoder"]
            log.warning("Fetching %s from huggingface.co, once, to build the model %s in %s", encoder, name, folder)
            build_from_adapter(ADAPTERS / name, folder)
    return folder


def _open_paper_system(folder: Path, manifest: Manifest, hardware: Hardware) -> Extractor | Judge:
    try:
        from comparand.lab.papers.systems import load
    except ModuleNotFoundError as error:
        hint = 'In a clone of comparand, run: pip install ".[papers]"'
        raise InputError(f"The model {folder} is a {manifest.system}, which needs {error.name}. {hint}") from error
    return load(folder, manifest, hardware)
