"""A recipe: what to train, on what, and for how long."""

import tomllib
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from comparand.errors import InputError
from comparand.text.language import LANGUAGES

T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    """A corpus by name, or labelled files by a pattern relative to the recipe."""

    name: str
    repeat: float = 1.0
    """How often an epoch shows each sentence, on average."""
    negatives: float = 1.0
    """The share of the sentences with no comparison that an epoch shows."""
    derived: float = 0.0
    """The share of the sentences whose quintuples also serve as verdicts."""
    dev_share: float = 0.0
    """The share of a file's reviews that is set aside as dev. A corpus brings its own."""
    held_out: tuple[str, ...] = ()
    """Review files whose sentences are all dev."""


@dataclass(frozen=True)
class Recipe:
    """The recipe of our own network."""

    language: str
    encoder: str
    """A Hugging Face name or folder; or `default` or a model folder, to fine-tune it."""
    data: tuple[Source, ...]
    layers: int = 0
    """Keep only this many of the encoder's layers. 0 keeps all."""
    rank: int = 0
    """Train a low-rank adapter of this rank in place of the encoder's matrices. 0 trains them all."""
    adapter: str = ""
    """An adapter file to start from."""
    epochs: int = 10
    """With 0, a trained network stays as it is, and its thresholds, aspect tagger and gate are made anew."""
    rate: float = 1e-4
    head_rate: float = 1e-3
    batch_tokens: int = 768
    augmentation: float = 0.4
    joined: int = 0
    """How many two-rival sentences each epoch makes by joining one-rival ones."""
    averaging: float = 0.7
    seed: int = 0
    gate_reviews: tuple[str, ...] = ()
    """Unlabelled review files to distil a gate on. Without them the model has no gate."""
    gate_dev_reviews: tuple[str, ...] = ()
    """Other review files, on which the gate's threshold is set."""
    gate_sentences: int = 60_000

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            raise InputError(f"language is {self.language!r}. Expected one of {', '.join(LANGUAGES)}.")
        for name in ("rate", "head_rate", "batch_tokens", "data"):
            if not getattr(self, name):
                raise InputError(f"{name} must not be zero or empty.")
        if self.adapter and not self.rank:
            raise InputError("An adapter needs the rank that it was trained with.")
        if bool(self.gate_reviews) != bool(self.gate_dev_reviews):
            raise InputError("A gate needs both gate_reviews and gate_dev_reviews.")


def read_table(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the recipe {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"The recipe {path} is not valid TOML: {error}.") from error


def from_table(kind: type[T], table: Mapping[str, Any]) -> T:
    """Build the dataclass `kind`, naming any key that is unknown, missing, negative or of the wrong type."""
    hints = get_type_hints(kind)
    if unknown := table.keys() - hints.keys():
        raise InputError(f"Unknown recipe key {min(unknown)!r}. Expected some of: {', '.join(hints)}.")
    for each in fields(kind):  # type: ignore[arg-type]
        if each.default is MISSING and each.default_factory is MISSING and each.name not in table:
            raise InputError(f"The recipe lacks the key {each.name!r}.")
    return kind(**{key: _converted(key, value, hints[key]) for key, value in table.items()})


def _converted(key: str, value: Any, hint: Any) -> Any:
    if get_origin(hint) is tuple and isinstance(value, list | tuple):
        return tuple(_converted(key, each, get_args(hint)[0]) for each in value)
    if hasattr(hint, "__dataclass_fields__") and isinstance(value, Mapping):
        return from_table(hint, value)
    if type(value) is not hint and not (hint is float and type(value) is int):
        expected = "list" if get_origin(hint) is tuple else hint.__name__
        raise InputError(f"The recipe's {key} is {value!r}. Expected a value of type {expected}.")
    if hint in (int, float) and value < 0:
        raise InputError(f"The recipe's {key} is {value!r}. It must not be negative.")
    return value
