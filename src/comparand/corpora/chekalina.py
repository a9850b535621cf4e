"""Chekalina's tagged sentences: a `word<TAB>tag` line for each word, and a blank line between sentences."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Literal

from comparand.corpora.examples import Example, Tagged
from comparand.corpora.lines import at_line, numbered_lines

_ROLES: dict[str, Literal["entity", "aspect", "opinion"]] = {
    "Object": "entity",
    "Aspect": "aspect",
    "Predicate": "opinion",
}


def read_chekalina(path: Path, domain: str = "") -> list[Example]:
    blocks = groupby(numbered_lines(path), key=lambda numbered: bool(numbered[1].strip()))
    return [_example(path, list(lines), domain) for filled, lines in blocks if filled]


def _example(path: Path, lines: list[tuple[int, str]], domain: str) -> Example:
    text, inside = "", None
    tagged: list[Tagged] = []
    for number, line in lines:
        word, tab, tag = line.strip(" ").rpartition("\t")
        position, _, role = tag.strip().partition("-")
        with at_line(path, number):
            if not tab or not (tag.strip() == "O" or (position in ("B", "I") and role in _ROLES)):
                raise ValueError(f"expected a word, a tab, and O or B-/I- Object, Aspect or Predicate; got {line!r}.")
        text += f" {word}" if text else word
        if position == "I" and role == inside:
            tagged[-1] = replace(tagged[-1], end=len(text))
        elif role:
            tagged.append(Tagged(_ROLES[role], len(text) - len(word), len(text)))
        inside = role
    return Example(text, (0, len(text)), tagged=tuple(tagged), domain=domain)
