"""A low-rank adapter: a large encoder is trained through a few megabytes, which can be kept where it cannot."""

from pathlib import Path

from peft import LoraConfig, LoraModel
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from comparand.errors import InputError
from comparand.files import write_whole
from comparand.training.network import Network

ADAPTER = "adapter.safetensors"


class Adapter:
    """Freezes the encoder's matrices. Their low-rank updates, the biases, the norms and the heads still learn."""

    def __init__(self, network: Network, rank: int) -> None:
        self._network, transformer = network, network.encoder.transformer
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=["query", "key", "value", "dense"])
        self._lora = LoraModel(transformer, config, "default")
        for value in transformer.parameters():
            value.requires_grad_(value.requires_grad or value.dim() == 1)

    def _learned(self) -> dict[str, Tensor]:
        return {name: value for name, value in self._network.named_parameters() if value.requires_grad}

    def read(self, path: Path) -> None:
        try:
            stored = load_file(path)
        except (OSError, SafetensorError) as error:
            raise InputError(f"Cannot read the adapter {path}: {error}") from error
        shapes = [{name: value.shape for name, value in each.items()} for each in (stored, self._learned())]
        if shapes[0] != shapes[1]:
            raise InputError(f"The adapter {path} was trained with another encoder or rank than the recipe's.")
        self._network.load_state_dict(stored, strict=False)

    def merge(self, folder: Path) -> None:
        """Write the adapter into `folder`, and fold it as written into the encoder, which is then a plain one again."""
        rounded = {name: value.detach().cpu().half() for name, value in self._learned().items()}
        write_whole(folder / ADAPTER, save(rounded))
        self._network.load_state_dict(rounded, strict=False)
        self._lora.merge_and_unload()
