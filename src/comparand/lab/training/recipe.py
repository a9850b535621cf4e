"""A recipe: what to train, on what, and for how long."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, StrictBool, with_config

from comparand.errors import InputError
from comparand.validation import validated

T = TypeVar("T")

Count = Annotated[int, Field(strict=True, ge=0)]
Size = Annotated[int, Field(strict=True, gt=0)]
Amount = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]
Rate = Annotated[Amount, Field(gt=0)]
Share = Annotated[Amount, Field(le=1)]
Flag = StrictBool
known_keys_only = with_config(ConfigDict(extra="forbid"))


@known_keys_only
@dataclass(frozen=True)
class Source:
    """A corpus by name, or labelled files by a pattern relative to the recipe."""

    name: str
    repeat: Amount = 1.0
    """How often an epoch shows each sentence, on average."""
    negatives: Amount = 1.0
    """The share of the sentences with no comparison that an epoch shows."""
    derived: Amount = 0.0
    """The share of the sentences whose quintuples also serve as verdicts."""
    dev_share: Amount = 0.0
    """The share of a file's reviews that is set aside as dev. A corpus brings its own."""
    held_out: tuple[str, ...] = ()
    """Review files whose sentences are all dev."""


@known_keys_only
@dataclass(frozen=True)
class Recipe:
    """The recipe of our own network."""

    language: str | tuple[str, ...]
    """The ISO 639 code of each language that the model is for."""
    encoder: str
    """A Hugging Face name or folder; or `default` or a model folder, to fine-tune it."""
    data: Annotated[tuple[Source, ...], Field(min_length=1)]
    layers: Count = 0
    """Keep only this many of the encoder's layers. 0 keeps all."""
    frozen_layers: Count = 0
    """Leave the embeddings and this many of the first layers as they are, which saves time."""
    vocabulary: Count = 0
    """Keep only this many of the encoder's pieces. 0 keeps all."""
    vocabulary_reviews: tuple[str, ...] = ()
    """Unlabelled review files that show, beside the labelled data, which pieces are needed."""
    rank: Count = 0
    """Train a low-rank adapter of this rank in place of the encoder's matrices. 0 trains them all."""
    adapter: str = ""
    """An adapter file to start from."""
    epochs: Count = 10
    """With 0, a trained network stays as it is, and its thresholds, aspect tagger and gate are made anew."""
    rate: Rate = 1e-4
    head_rate: Rate = 1e-3
    batch_tokens: Size = 768
    augmentation: Amount = 0.4
    joined: Count = 0
    """How many two-rival sentences each epoch makes by joining one-rival ones."""
    averaging: Amount = 0.7
    retained: Share = 0.0
    """The share of the starting weights in the result, which keeps some of what training forgets."""
    seed: Count = 0
    gate_reviews: tuple[str, ...] = ()
    """Unlabelled review files to distil a gate on. Without them the model has no gate."""
    gate_dev_reviews: tuple[str, ...] = ()
    """Other review files, on which the gate's threshold is set."""
    gate_sentences: Count = 60_000
    gate_cost: Amount = 1.0
    """The points of dev F1 on unnamed counterparts that reading fewer sentences and reviews may cost."""

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.language,) if isinstance(self.language, str) else self.language

    def __post_init__(self) -> None:
        if not (self.languages and all(re.fullmatch("[a-z]{2,3}", each) for each in self.languages)):
            raise ValueError(f'"language" is {self.language!r}; expected a code such as "en", or a list of them.')
        if self.adapter and not self.rank:
            raise ValueError("an adapter needs the rank that it was trained with.")
        if bool(self.gate_reviews) != bool(self.gate_dev_reviews):
            raise ValueError("a gate needs both gate_reviews and gate_dev_reviews.")


def read_table(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the recipe {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"The recipe {path} is not valid TOML: {error}.") from error


class RecipeError(InputError):
    """A recipe with a wrong key or value. Whoever read it from a file adds the file's name."""


def from_table(kind: type[T], table: Mapping[str, Any]) -> T:
    """Build the dataclass `kind`, naming any key that is unknown, missing, out of range or of the wrong type."""
    try:
        return validated(kind, table)
    except ValueError as error:
        raise RecipeError(f"In the recipe, {error}") from error
