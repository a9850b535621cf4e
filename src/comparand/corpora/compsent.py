"""CompSent-19's CSV, read as the Pixie paper reads it: the object mentioned first is the reviewed product."""

import re
from dataclasses import replace
from pathlib import Path

from comparand.corpora.examples import Example, Offsets, Rival, VerdictLabel
from comparand.corpora.lines import at_line, numbered_rows
from comparand.records import Preferred

_PREFERRED = {"BETTER": Preferred.CURRENT, "WORSE": Preferred.OTHER, "NONE": Preferred.NONE}
_OBJECT = re.compile(r"<span [^<>]*>([^<>]+?):\[OBJECT_([AB])\]</span>")


def read_compsent(path: Path, domain: str = "") -> list[Example]:
    examples = []
    for number, row in numbered_rows(path, ("sentence_html", "most_frequent_label")):
        with at_line(path, number):
            examples.append(_example(row["sentence_html"], row["most_frequent_label"], domain))
    return examples


def _example(marked: str, label: str, domain: str) -> Example:
    if label not in _PREFERRED:
        raise ValueError(f"most_frequent_label is {label!r}; expected BETTER, WORSE or NONE.")
    text, done = "", 0
    mentions: dict[str, list[Offsets]] = {}
    for match in _OBJECT.finditer(marked):
        text += marked[done : match.start()] + match[1]
        mentions.setdefault(match[2], []).append((len(text) - len(match[1]), len(text)))
        done = match.end()
    text += marked[done:]
    if len(mentions) != 2:
        raise ValueError("sentence_html does not mark both OBJECT_A and OBJECT_B.")
    first, second = mentions.values()
    rival = Rival(tuple(second), VerdictLabel(_PREFERRED[label], explicit=True))
    example = Example(text, (0, len(text)), current=tuple(first), rivals=(rival,), domain=domain)
    return replace(example, masked=example.masked_for(rival))
