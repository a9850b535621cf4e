"""Opening a model by name. This is the only way from the product into `lab`, which needs torch."""

from os import PathLike
from pathlib import Path

from comparand.errors import InputError
from comparand.model.manifest import Manifest
from comparand.model.models import DEFAULT, Models
from comparand.model.runtime import Hardware
from comparand.protocols import Extractor, Judge


def open_models(
    name: str | PathLike[str] = DEFAULT, *, device: str = "auto", threads: int | None = None, invented: bool = False
) -> Models:
    """The models that `name` stands for: `default`, or a folder of any system that `train` writes.

    The keywords are those of `Models`.
    """
    return Models(name, device=device, threads=threads, invented=invented, open_paper_system=_open_paper_system)


def _open_paper_system(folder: Path, manifest: Manifest, hardware: Hardware) -> Extractor | Judge:
    try:
        from comparand.lab.papers.systems import load
    except ModuleNotFoundError as error:
        hint = 'In a clone of comparand, run: pip install ".[papers]"'
        raise InputError(f"The model {folder} is a {manifest.system}, which needs {error.name}. {hint}") from error
    return load(folder, manifest, hardware)
