"""The format of the COQE corpora: a `sentence<TAB>0|1` line, then one line for each tuple."""

import re
from dataclasses import replace
from pathlib import Path

from comparand.corpora.examples import Example, Offsets
from comparand.corpora.lines import at_line, numbered_lines
from comparand.records import Preference, Quintuple, Span

_PREFERENCES = {"-1": Preference.WORSE, "0": Preference.EQUAL, "1": Preference.BETTER, "2": Preference.DIFFERENT}
_TUPLE = re.compile(r"\[\[(.*?)\];\[(.*?)\];\[(.*?)\];\[(.*?)\];\[(.*?)\]\]")
# `3&&word` counts space-separated words from 1, and `3&字` counts characters from 0.
_UNIT = re.compile(r"(?P<index>\d+)&(?:&(?P<word>\S+)|(?P<character>.))")


def read_coqe(path: Path, domain: str = "") -> list[Example]:
    examples: list[Example] = []
    for number, line in numbered_lines(path):
        if not line.strip():
            continue
        with at_line(path, number):
            if "\t" in line.rstrip() or not line.startswith("[["):
                examples.append(_sentence(line, domain))
            elif not examples:
                raise ValueError("a tuple comes before any sentence.")
            elif quintuple := _quintuple(examples[-1].text, line):
                last = examples[-1]
                if not last.comparative:
                    raise ValueError("this tuple follows a sentence that is labelled 0, not comparative.")
                examples[-1] = replace(last, quintuples=(*(last.quintuples or ()), quintuple))
    return examples


def _sentence(line: str, domain: str) -> Example:
    text, _, label = line.rstrip().rpartition("\t")
    if label not in ("0", "1") or not text.strip():
        raise ValueError(f"expected a sentence, a tab and 0 or 1, got {line[-60:]!r}.")
    text = text.rstrip(" ")
    return Example(text, (0, len(text)), quintuples=(), comparative=label == "1", domain=domain)


def _quintuple(text: str, line: str) -> Quintuple | None:
    match = _TUPLE.fullmatch(line.rstrip())
    if not match:
        raise ValueError(f"expected [[subject];[object];[aspect];[opinion];[preference]], got {line[:80]!r}.")
    if not any(match.groups()):
        return None
    if match[5] not in _PREFERENCES:
        raise ValueError(f"the preference is {match[5]!r}; expected -1, 0, 1 or 2.")
    subject, object_, aspect, opinion = (_element(text, written) for written in match.groups()[:4])
    return Quintuple(subject, object_, aspect, opinion, _PREFERENCES[match[5]])


def _element(text: str, written: str) -> Span | None:
    if _UNIT.sub("", written).strip(" ,"):
        raise ValueError(f"cannot read the element {written!r}; expected units such as 3&&word or 3&字.")
    units = {int(unit["index"]): _locate(text, unit) for unit in _UNIT.finditer(written)}
    parts: list[Offsets] = []
    for index, (start, end) in sorted(units.items()):
        parts.append((parts.pop()[0] if index - 1 in units else start, end))
    if not parts:
        return None
    return Span.of(text, parts[0][0], parts[-1][1], tuple(parts) if len(parts) > 1 else ())


def _locate(text: str, unit: re.Match[str]) -> Offsets:
    index = int(unit["index"])
    if unit["character"]:
        start, found = index, text[index : index + 1]
    else:
        words = text.split(" ")
        start = sum(len(word) + 1 for word in words[: index - 1])
        found = words[index - 1] if 0 < index <= len(words) else ""
    # One Camera-COQE dev sentence has the comma that marks a gap stuck to the word before it.
    if not found or (unit["character"] or unit["word"]) not in (found, f"{found},"):
        raise ValueError(
            f"{unit[0]!r} does not match the sentence, which has {repr(found) if found else 'nothing'} there."
        )
    return start, start + len(found)
