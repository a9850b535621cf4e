"""Generated strings back to spans of the sentence."""

import re
import unicodedata
from collections.abc import Sequence

from comparand.lab.papers.unicoqe.template import UNKNOWN, Written
from comparand.records import Preference, Quintuple, Span

Offsets = tuple[int, int]
_WITHIN_WORD = re.compile("[A-Za-z0-9]{2}")
_OVERLAP = 1000


def _folded(text: str) -> str:
    """T5's tokenizer changes spacing and the width of characters, and the model may change case."""
    return "".join("".join(unicodedata.normalize("NFKC", character).lower() for character in text).split())


class Aligner:
    def __init__(self, sentence: str) -> None:
        folded = [_folded(character) for character in sentence]
        self._sentence, self._folded = sentence, "".join(folded)
        self._origins = [index for index, piece in enumerate(folded) for _ in piece]

    def occurs(self, text: str) -> bool:
        return _folded(text) in self._folded

    def quintuples(self, tuples: Sequence[Written], confidence: float = 1.0) -> list[Quintuple]:
        """Text that is not in the sentence, and a malformed tuple, become spans that start at -1."""
        return list(dict.fromkeys(self._quintuple(generated, confidence) for generated in tuples))

    def _quintuple(self, written: Written, confidence: float) -> Quintuple:
        if len(written) != 5 or written[4] == UNKNOWN or set(written[:4]) == {UNKNOWN}:
            return Quintuple(None, None, None, Span(", ".join(written), -1, -1), Preference.DIFFERENT, confidence)
        places = [[] if text == UNKNOWN else self._places(text) for text in written[:4]]
        # Where a string occurs twice, the occurrence nearest the opinion is taken.
        anchors = next((found for found in reversed(places) if found), [(0, 0)])
        layouts = [[_nearest(found, anchor, found is anchors) for found in places] for anchor in anchors]
        _, layout = min(zip(anchors, layouts, strict=True), key=lambda pair: _spread(*pair))
        subject, object_, aspect, opinion = (
            None if text == UNKNOWN else Span.of(self._sentence, *at) if at else Span(text, -1, -1)
            for text, at in zip(written, layout, strict=False)
        )
        return Quintuple(subject, object_, aspect, opinion, Preference(written[4].upper()), confidence)

    def _places(self, text: str) -> list[Offsets]:
        """The occurrences of `text`, preferring whole words and the same case."""
        folded = _folded(text)
        starts = [match.start() for match in re.finditer(f"(?={re.escape(folded)})", self._folded)] if folded else []
        found = [(self._origins[start], self._origins[start + len(folded) - 1] + 1) for start in starts]
        whole = [at for at in found if not any(edge and _WITHIN_WORD.match(self._sentence, edge - 1) for edge in at)]
        return [at for at in whole or found if self._sentence[slice(*at)] == text] or whole or found


def _distance(one: Offsets, other: Offsets) -> int:
    gap = max(one[0] - other[1], other[0] - one[1])
    return gap if gap >= 0 else _OVERLAP


def _nearest(places: list[Offsets], anchor: Offsets, is_anchor: bool) -> Offsets | None:
    return anchor if is_anchor else min(places, key=lambda at: _distance(at, anchor), default=None)


def _spread(anchor: Offsets, layout: list[Offsets | None]) -> int:
    return sum(_distance(at, anchor) for at in layout if at)
