"""Pretrained networks in, and the plain files of a model folder out. Nothing is ever pickled."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import transformers
from safetensors.torch import load_file, save
from torch import nn
from transformers import AutoTokenizer

from comparand.errors import InputError
from comparand.files import write_whole


def open_pretrained(kind: Any, name: str | Path, **settings: Any) -> tuple[Any, Any]:
    """The network, as the transformers class `kind`, and its tokenizer. A `Path` is one of our model folders."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    ours = {"use_safetensors": True, "local_files_only": True} if isinstance(name, Path) else {}
    try:
        network = kind.from_pretrained(name, trust_remote_code=False, dtype="float32", **ours, **settings)
        return network.eval(), AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the pretrained model {name}: {str(error).strip().splitlines()[0]}") from error


def write_pretrained(folder: Path, network: Any, tokenizer: Any) -> list[str]:
    """Write what `open_pretrained` reads, and give the files' names."""
    with TemporaryDirectory(prefix=".", dir=folder) as scratch:
        network.save_pretrained(scratch)
        tokenizer.save_pretrained(scratch)
        return [path.replace(folder / path.name).name for path in sorted(Path(scratch).iterdir())]


def write_module(path: Path, module: nn.Module) -> str:
    write_whole(path, save({name: value.cpu().clone().contiguous() for name, value in module.state_dict().items()}))
    return path.name


def read_module(path: Path, module: nn.Module) -> None:
    module.load_state_dict(load_file(path))
    module.eval()
