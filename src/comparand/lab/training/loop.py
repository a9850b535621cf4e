"""The one training loop: seeded, resumable at any step, and keeping the weights that were best on dev."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

import safetensors
import torch
from safetensors.torch import save
from torch import Tensor, nn

from comparand.errors import InputError
from comparand.files import write_whole
from comparand.lab.training.hardware import mixed_precision

log = logging.getLogger(__name__)
Weights = dict[str, Tensor]
OnStep = Callable[[float, float], None]
"""Called after each step with the share of training that is done and the step's loss."""

_AVERAGE_EVERY = 4


class Trainable(Protocol):
    """A system that `fit` can train."""

    @property
    def module(self) -> nn.Module: ...

    def optimizer(self) -> torch.optim.Optimizer: ...

    def batches(self, epoch: int) -> Sequence[Any]:
        """That epoch's batches: the same ones whenever it is asked, or resuming would change the result."""

    def loss(self, batch: Any) -> Tensor: ...

    def dev_scores(self) -> dict[str, float]:
        """Figures on dev. The epoch with the highest `score` is kept."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    seed: int = 0
    warmup: float = 0.06
    """The share of training over which the rate rises."""
    decay: bool = True
    """Whether the rate then falls linearly to zero."""
    averaging: float = 0.0
    """The span, in epochs, of the moving average of the weights that is scored and kept. 0 keeps the plain weights."""
    clip: float = 1.0
    bfloat16: bool = True
    """Use bfloat16 where the hardware has it."""
    checkpoint_seconds: float = 120.0

    def rate(self, done: float) -> float:
        if done < self.warmup:
            return done / self.warmup
        return max(0.0, (1 - done) / (1 - self.warmup)) if self.decay else 1.0


@dataclass
class History:
    epoch: int = 0
    step: int = 0
    """The next step of that epoch."""
    seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)


def fit(system: Trainable, schedule: Schedule, checkpoint: Path, on_step: OnStep | None = None) -> History:
    """Train, going on from `checkpoint` if it exists, and leave the best weights in `system.module`."""
    state = _State(system.module, system.optimizer(), averaged=schedule.averaging > 0)
    rates = [group["lr"] for group in state.optimizer.param_groups]
    history = state.load(checkpoint) if checkpoint.exists() else History()
    device = next(iter(state.trained.values())).device
    saved = time.monotonic()

    def write_checkpoint() -> None:
        nonlocal saved
        history.seconds += time.monotonic() - saved
        saved = time.monotonic()
        state.save(checkpoint, history)

    while history.epoch < schedule.epochs:
        batches = system.batches(history.epoch)
        system.module.train()
        while history.step < len(batches):
            # A seed for each step stands in for saving the generators' state.
            torch.manual_seed(hash((schedule.seed, history.epoch, history.step)) % 2**32)
            done = (history.epoch + (history.step + 0.5) / len(batches)) / schedule.epochs
            for group, rate in zip(state.optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * schedule.rate(done)
            with mixed_precision(device, schedule.bfloat16):
                loss = system.loss(batches[history.step])
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(state.trained.values(), schedule.clip, foreach=True)
            state.optimizer.step()
            state.optimizer.zero_grad()
            history.step += 1
            if state.average and (history.step % _AVERAGE_EVERY == 0 or history.step == len(batches)):
                span = min(schedule.averaging, done * schedule.epochs / 4) * len(batches)
                state.blend(min(1.0, _AVERAGE_EVERY / span))
            if time.monotonic() - saved >= schedule.checkpoint_seconds:
                write_checkpoint()
            if on_step:
                on_step(done, loss.item())
        system.module.eval()
        with state.using(state.average), torch.no_grad():
            scores = system.dev_scores()
            if all(scores["score"] >= earlier["score"] for earlier in history.curve):
                state.best = _copied(state.trained)
        history.curve.append(scores)
        history.epoch, history.step = history.epoch + 1, 0
        log.info("Epoch %d, dev: %s", history.epoch, ", ".join(f"{key} {value:.1f}" for key, value in scores.items()))
        write_checkpoint()
    system.module.load_state_dict(state.best, strict=False)
    system.module.eval()
    return history


def _copied(weights: Weights) -> Weights:
    return {name: value.detach().clone() for name, value in weights.items()}


class _State:
    """Everything that changes in training."""

    def __init__(self, module: nn.Module, optimizer: torch.optim.Optimizer, averaged: bool) -> None:
        self.module, self.optimizer = module, optimizer
        self.trained: Weights = {name: value for name, value in module.named_parameters() if value.requires_grad}
        self.average = _copied(self.trained) if averaged else {}
        self.best: Weights = {}
        stored = module.state_dict().keys()
        self.buffers = {name: value for name, value in module.named_buffers() if name in stored}

    def blend(self, share: float) -> None:
        for name, value in self.average.items():
            value.lerp_(self.trained[name].detach(), share)

    @contextmanager
    def using(self, weights: Weights) -> Iterator[None]:
        own = _copied(self.trained) if weights else {}
        self.module.load_state_dict(weights, strict=False)
        yield
        self.module.load_state_dict(own, strict=False)

    def save(self, path: Path, history: History) -> None:
        groups = {"trained": self.trained, "average": self.average, "best": self.best, "buffers": self.buffers}
        groups |= {str(index): moments for index, moments in self.optimizer.state_dict()["state"].items()}
        flat = {f"{group}/{name}": value.detach().cpu() for group in groups for name, value in groups[group].items()}
        write_whole(path, save(flat, {"history": json.dumps(asdict(history))}))

    def load(self, path: Path) -> History:
        groups: dict[str, Weights] = {}
        try:
            with safetensors.safe_open(path, "pt") as file:
                history = History(**json.loads(file.metadata()["history"]))
                for key in list(file.keys()):
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except safetensors.SafetensorError as error:
            raise InputError(f"The checkpoint {path} is damaged ({error}). Delete it to start again.") from error
        self.module.load_state_dict(groups.pop("trained") | groups.pop("buffers", {}), strict=False)
        self.average = {name: value.to(self.trained[name].device) for name, value in groups.pop("average", {}).items()}
        self.best = groups.pop("best", {})
        moments = {int(index): values for index, values in groups.items()}
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})
        log.info("Resuming at epoch %d, step %d", history.epoch + 1, history.step + 1)
        return history
