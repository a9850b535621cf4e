"""A recipe's sources, read and split into train and dev."""

import glob
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

from comparand.corpora.examples import Example
from comparand.corpora.loading import load
from comparand.corpora.published import CORPORA
from comparand.errors import InputError
from comparand.lab.training.recipe import Source
from comparand.text.masking import Entity, Question

# How a reviewer refers to the product without naming it. Pixie's annotators masked these; our name finder cannot.
_REFERENCES = ("this", "it", "the ", "you", "they", "them", "their", "here", "app", "that", "these")


@dataclass(frozen=True)
class Split:
    source: Source
    train: list[Example]
    dev: list[Example]


def read_source(source: Source, base: Path, data: Path | None) -> Split:
    if source.name.lower() in CORPORA:
        return Split(source, load(source.name, "train", data), load(source.name, "dev", data))
    exact = (base / source.name).exists()
    paths = [source.name] if exact else sorted(glob.glob(source.name, root_dir=base))  # noqa: PTH207
    if not paths:
        raise InputError(f"{source.name} is neither a labelled file nor one of the corpora {', '.join(CORPORA)}.")
    split = Split(source, [], [])
    for path in paths:
        for example in load(str(base / path), data=data):
            # By hash, so that a sentence stays on its side as labels are added, and repeats fall together.
            drawn = zlib.crc32(example.sentence_text.lower().encode(errors="replace")) / 2**32 < source.dev_share
            (split.dev if drawn or example.domain in source.held_out else split.train).append(example)
    return split


def as_published(example: Example) -> Example:
    """A Pixie-style example on its published masked sentence."""
    if example.masked is None or not example.rivals:
        return example
    masks = Question.from_tags(example.masked).masks
    current, asked = (tuple(mask[:2] for mask in masks if mask[2] is side) for side in (Entity.CURRENT, Entity.ASKED))
    rivals = (replace(example.rivals[0], mentions=asked),)
    return replace(example, text=example.masked, sentence=(0, len(example.masked)), current=current, rivals=rivals)


def as_found(example: Example) -> Example:
    """A Pixie-style example as `analyze` would mask it: names only."""
    names = tuple(at for at in example.current if not example.text[slice(*at)].lower().startswith(_REFERENCES))
    return replace(example, current=names) if example.masked else example
