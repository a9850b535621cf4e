"""One call of `train`: its recipe, and the output folder that it may resume into."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from comparand.corpora.storage import data_folder
from comparand.errors import InputError
from comparand.files import write_whole
from comparand.lab.training.loop import OnStep
from comparand.model.manifest import MANIFEST

STATE = ".training"


@dataclass(frozen=True)
class Job:
    recipe: dict[str, Any]
    base: Path
    """What the recipe's paths are relative to."""
    out: Path
    data: Path | None
    device: torch.device
    overwrite: bool = False
    on_step: OnStep | None = None

    def begin(self, examples: Iterable[object]) -> Path:
        """Claim the output folder for this recipe and these examples, and give the path of its checkpoint."""
        # The gate is distilled after the last checkpoint, so its settings may change.
        settings = {key: value for key, value in self.recipe.items() if not key.startswith("gate_")}
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode())
        for example in examples:
            digest.update(ascii(example).encode())
        call, checkpoint = self.out / STATE / "call", self.out / STATE / "checkpoint.safetensors"
        if not (call.exists() and call.read_text() == digest.hexdigest()):
            if (checkpoint.exists() or (self.out / MANIFEST).exists()) and not self.overwrite:
                raise InputError(f"{self.out} holds another recipe's or data's run. Use --overwrite or a new folder.")
            checkpoint.unlink(missing_ok=True)
            write_whole(call, digest.hexdigest())
        return checkpoint

    def review_file(self, name: str) -> Path:
        """A path beside the recipe, or the name of a file in the data folder's `reviews`."""
        data = data_folder(self.data)
        folders = [data / "reviews", data.parent / "reviews"] if data else []
        for path in (self.base / name, *(folder / f"{name}.csv.gz" for folder in folders)):
            if path.is_file():
                return path
        raise InputError(f"Cannot find the reviews {name!r}. Give a path, or --data with reviews/{name}.csv.gz in it.")
