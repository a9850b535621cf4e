"""Choosing the device, and what makes a CPU train about twice as fast."""

import ctypes
import os
import platform
from functools import cache

import torch
from torch import Tensor, nn

from comparand.errors import InputError

_POOL = 2**22


def device_named(name: str) -> torch.device:
    """`auto` is CUDA where there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name.partition(":")[0] not in ("cpu", "cuda"):
        raise InputError(f"--device is {name!r}. Expected auto, cpu or cuda.")
    if name != "cpu" and not torch.cuda.is_available():
        raise InputError("--device cuda was asked for, but torch sees no CUDA device. Use --device cpu.")
    return torch.device(name)


def mixed_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    """bfloat16 where the hardware computes it natively; emulated, it is slower than float32."""
    native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and native)


def keep_warm() -> None:
    """Keep what each step would otherwise make anew: a compiled kernel for each shape, and glibc's freed pages."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(mmap_max, 0)


@cache
def _masks(share: float, dtype: torch.dtype) -> Tensor:
    draws = torch.rand(2 * _POOL, generator=torch.Generator().manual_seed(0))
    return ((draws >= share) / (1 - share)).to(dtype)


class PooledDropout(nn.Dropout):
    """Cuts each mask from a pool drawn once. On a CPU, drawing afresh takes a fifth of a training step."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or input.is_cuda or input.numel() > _POOL:
            return super().forward(input)
        start = int(torch.randint(_POOL, ()))
        return input * _masks(self.p, input.dtype)[start : start + input.numel()].view(input.shape)


def pool_dropout(module: nn.Module) -> None:
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, name, PooledDropout(child.p))
