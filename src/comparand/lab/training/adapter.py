"""A low-rank adapter: a large encoder is trained through a few megabytes, which can be kept where it cannot."""

from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, LoraModel
from peft.tuners.lora import Linear
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from comparand.errors import InputError
from comparand.files import write_whole
from comparand.lab.training.network import Network

ADAPTER = "adapter.safetensors"


class _FusedLinear(Linear):
    """Adds the update in place, in bfloat16. peft's casts and sums take a third of a training step on a CPU."""

    @cached_property
    def _frozen(self) -> Tensor:
        return self.weight.detach().bfloat16()

    def forward(self, x: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        if not torch.is_autocast_enabled(x.device.type):
            return super().forward(x, *args, **kwargs)
        rows = x.flatten(0, -2).bfloat16()
        up: Any = self.lora_B["default"].weight
        result = nn.functional.linear(rows, self._frozen, self.bias)
        result.addmm_(self.lora_A["default"](rows), up.bfloat16().T, alpha=self.scaling["default"])
        return result.view(*x.shape[:-1], -1)


class Adapter:
    """Freezes the encoder's matrices. Their low-rank updates, the biases, the norms and the heads still learn."""

    def __init__(self, network: Network, rank: int) -> None:
        self._network, transformer = network, network.encoder.transformer
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=["query", "key", "value", "dense"])
        config._register_custom_module({nn.Linear: _FusedLinear})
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
