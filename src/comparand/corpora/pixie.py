"""Pixie's CSV: a sentence, its masked form and who wins."""

import re
from pathlib import Path

from comparand.corpora.examples import CURRENT_TAG, OTHER_TAG, Example, Offsets, Rival, VerdictLabel
from comparand.corpora.lines import at_line, numbered_rows
from comparand.records import Preferred

_PREFERRED = {"T": Preferred.CURRENT, "O": Preferred.OTHER, "N": Preferred.NONE} | {side: side for side in Preferred}
_EXPLICIT = {"1": False, "2": True, "": None}
_TAG = re.compile(f"({CURRENT_TAG}|{OTHER_TAG})")
_MENTION = r"(\S(?:.{0,58}?\S)??)"


def read_pixie(path: Path, domain: str = "") -> list[Example]:
    examples = []
    for number, row in numbered_rows(path, ("proc_sent", "preferred")):
        with at_line(path, number):
            examples.append(_example(row, domain))
    return examples


def _example(row: dict[str, str], domain: str) -> Example:
    masked, kind = row["proc_sent"], row.get("comparison", "").removesuffix(".0")
    if not masked.strip():
        raise ValueError("proc_sent is empty.")
    if row["preferred"] not in _PREFERRED:
        raise ValueError(f"preferred is {row['preferred']!r}; expected T, O or N.")
    if kind not in _EXPLICIT:
        raise ValueError(f"comparison is {row['comparison']!r}; expected 1 (implicit) or 2 (explicit).")
    text = row.get("sentence", "")
    mentions = _align(masked, text)
    if mentions is None:
        text, mentions = masked, [tag.span() for tag in _TAG.finditer(masked)]
    tagged = list(zip(_TAG.findall(masked), mentions, strict=True))
    verdict = VerdictLabel(_PREFERRED[row["preferred"]], explicit=_EXPLICIT[kind])
    return Example(
        text,
        (0, len(text)),
        current=tuple(at for tag, at in tagged if tag == CURRENT_TAG),
        rivals=(Rival(tuple(at for tag, at in tagged if tag == OTHER_TAG), verdict),),
        masked=masked,
        domain=domain,
    )


def _align(masked: str, text: str) -> list[Offsets] | None:
    """Each tag's offsets in `text`; None if masking changed more than names, case, spacing and contractions."""
    first, *rest = _TAG.split(masked.strip())[::2]
    for loose in (False, True):
        pieces = [_MENTION + _after_tag(piece, loose) for piece in rest]
        # Atomic groups keep the shortest mention, which prevents exponential backtracking.
        body = "".join(f"(?>{piece})" for piece in pieces[:-1]) + "".join(pieces[-1:])
        if match := re.fullmatch(rf"\s*{_literal(first, loose)}{body}\s*", text, re.IGNORECASE):
            return [match.span(group + 1) for group in range(len(rest))]
    return None


def _after_tag(piece: str, loose: bool) -> str:
    """Masking rewrites a pronoun's ending: "its" or "they're" becomes "<tag> is", and "your" becomes "<tag>'s"."""
    if loose and (ending := re.match(r"\s*(is|'s)\b", piece)):
        return rf"(?:\s+is|['’]?s|['’]re)?\b{_literal(piece[ending.end() :], loose)}"
    return _literal(piece, loose)


def _literal(piece: str, loose: bool) -> str:
    space = r"(?>\s+|(?<!\w)|(?!\w))" if loose else r"\s+"
    return space.join(map(re.escape, re.split(r"\s+", piece)))
