"""Sentences as a transformer's token vectors, and the mean vector of any span of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from comparand.corpora.examples import Offsets
from comparand.lab.training.hardware import mixed_precision
from comparand.model.encoding import batches, padded_ids

_MOST_TOKENS, _BATCH_TOKENS = 512, 1024


@dataclass(frozen=True)
class Pieces:
    """A tokenised sentence. A special token's offsets are empty."""

    ids: list[int]
    offsets: list[Offsets]

    def within(self, start: int, end: int) -> list[int]:
        return [index for index, (first, last) in enumerate(self.offsets) if first < end and start < last > first]


@dataclass(frozen=True)
class Vectors:
    pieces: Pieces
    states: Tensor

    def of(self, at: Offsets | None) -> Tensor:
        """The mean vector of a span; zeros if there is none, or it has no tokens."""
        inside = self.pieces.within(*at) if at else []
        return self.states[inside].sum(0) / max(len(inside), 1)


def writable(text: str) -> str:
    """With `?` for each lone surrogate, which tokenizers refuse. Offsets stay as they were."""
    return text.encode(errors="replace").decode()


def pieces_of(tokenizer: Any, sentences: Sequence[str], limit: int = _MOST_TOKENS) -> list[Pieces]:
    if not sentences:
        return []
    encoded = tokenizer([*map(writable, sentences)], truncation=True, max_length=limit, return_offsets_mapping=True)
    return [Pieces(*row) for row in zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)]


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """The rows padded with zeros, and their attention mask."""
    ids, mask = (torch.from_numpy(array).to(device) for array in padded_ids(rows).values())
    return ids, mask


@dataclass(frozen=True)
class Frozen:
    """An encoder used for features only, and never trained."""

    network: Any
    tokenizer: Any

    @torch.no_grad()
    def read(self, sentences: Sequence[str]) -> list[Vectors]:
        encoded = pieces_of(self.tokenizer, sentences)
        device = next(self.network.parameters()).device
        read: dict[int, Tensor] = {}
        for batch in batches([len(pieces.ids) for pieces in encoded], _BATCH_TOKENS):
            ids, mask = padded([encoded[index].ids for index in batch], device)
            with mixed_precision(device):
                states = self.network(input_ids=ids, attention_mask=mask)[0].float().cpu()
            read |= {index: row[: len(encoded[index].ids)] for index, row in zip(batch, states, strict=True)}
        return [Vectors(pieces, read[index]) for index, pieces in enumerate(encoded)]
