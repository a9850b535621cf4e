"""The target text of a set of quintuples, and the tuples in generated text."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise

from comparand.records import Preference, Quintuple

Written = tuple[str, ...]
"""Subject, object, aspect, opinion and preference as text. A malformed tuple is one string: all that was generated."""

UNKNOWN = "unknown"
NO_COMPARISON = (UNKNOWN,) * 5
_END = re.compile(rf",\s*({'|'.join([*Preference, UNKNOWN])})\s*\)\s*(?:;\s*(?=\()|;?\s*$)", re.IGNORECASE)
_BETWEEN = re.compile(r"(?<=\))\s*;\s*(?=\()")
_MOST_COMMAS = 24


def written(quintuple: Quintuple) -> Written:
    """The preference is in lower case, as in the paper's Figure 5, where T5 has a single token for it."""
    spans = (quintuple.subject, quintuple.object, quintuple.aspect, quintuple.opinion)
    return (*(span.text if span else UNKNOWN for span in spans), quintuple.preference.lower())


def render(tuples: Sequence[Written]) -> str:
    return "; ".join(f"({', '.join(fields)})" for fields in tuples or [NO_COMPARISON])


def parse(generated: str, occurs: Callable[[str], bool]) -> list[Written]:
    """The tuples of any text, without the one for "no comparison".

    The template escapes nothing, so a separator is told from an element's own punctuation by which reading
    gives more elements that `occurs` finds in the sentence.
    """
    tuples: list[Written] = []
    done = 0
    for end in _END.finditer(generated):
        tuples += _tuples(generated[done : end.start()].strip(), end[1].lower(), occurs)
        done = end.end()
    tuples += [(rest,) for rest in _BETWEEN.split(generated[done:].strip()) if rest]
    return [fields for fields in tuples if fields != NO_COMPARISON]


def _tuples(text: str, preference: str, occurs: Callable[[str], bool]) -> Iterator[Written]:
    """`text` runs up to a preference. It is one tuple, unless malformed ones with no preference come first."""
    elements, found = _elements(text, occurs)
    if found < 4:
        *broken, text = _BETWEEN.split(text)
        yield from ((fragment,) for fragment in broken)
        elements, found = _elements(text, occurs)
    yield (*elements, preference) if elements else (f"{text}, {preference})",)


def _elements(text: str, occurs: Callable[[str], bool]) -> tuple[Written, int]:
    """The best way to cut `(a, b, c, d` in four, and how many of the four are in the sentence or absent."""
    commas = [match.start() for match in re.finditer(",", text)]
    if not text.startswith("(") or not 3 <= len(commas) <= _MOST_COMMAS:
        return (), 0

    def pieces(cuts: Sequence[int]) -> Written:
        return tuple(text[start + 1 : end].strip() or UNKNOWN for start, end in pairwise([0, *cuts, len(text)]))

    def quality(cuts: Sequence[int]) -> tuple[int, int]:
        as_rendered = sum(text[at - 1] != " " and text[at + 1 : at + 2] == " " for at in cuts)
        return sum(piece == UNKNOWN or occurs(piece) for piece in pieces(cuts)), as_rendered

    best = max(combinations(commas, 3), key=quality)
    return pieces(best), quality(best)[0]
