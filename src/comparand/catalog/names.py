"""Finding a catalog's products in text."""

import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import lru_cache

from ahocorasick_rs import AhoCorasick
from rapidfuzz import process
from rapidfuzz.distance import OSA

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import fold, name_key

# A shorter name is one typo away from too many words ("zero" and Zepto).
SHORTEST_WITH_TYPOS = 6
_JOINTS = re.compile(r"[\s-]+|(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)|(?<=[\u3400-\u9fff])(?=[A-Za-z\d])")
# "BopBox Music" is also written "BB Music". The initials alone would match too much.
_HUMPS = re.compile(r"^([A-Z])[a-z]+([A-Z])[a-z]+(?= \w)")


@dataclass(frozen=True, slots=True, order=True)
class Mention:
    start: int
    end: int
    product: str


class NameFinder:
    """Finds names and aliases as whole words, whatever their case, accents or spacing.

    Given `words`, the ordinary words of the language, it also finds long names with one typo that is no such word.
    """

    def __init__(self, catalog: Catalog, words: Container[str] | None = None) -> None:
        self._words = words
        listed = [(each, name) for name, aliases in catalog.products.items() for each in (name, *aliases)]
        self._products = {variant: name for each, name in listed for variant in _variants(each)}
        self._products |= {fold(each.strip()): name for each, name in listed}
        self._by_key = {name_key(each): name for each, name in listed}
        self._spellings = list(self._products)
        self._automaton = AhoCorasick(self._spellings)
        self._long = [s for s in self._spellings if len(s) >= SHORTEST_WITH_TYPOS and s.isascii() and s.isalpha()]
        initials = "".join(sorted({spelling[0] for spelling in self._long}))
        self._candidates = None
        if initials and words is not None:
            self._candidates = re.compile(rf"(?<![a-z])[{initials}][a-z]{{{SHORTEST_WITH_TYPOS - 2},}}")
        self._misspelt = lru_cache(maxsize=2**16)(self._nearest)

    def find(self, text: str) -> list[Mention]:
        """The mentions in order. Of two that overlap, the one that starts first, then the longer, is kept."""
        folded = fold(text)
        found = [
            Mention(start, stop, self._products[self._spellings[index]])
            for index, start, end in self._automaton.find_matches_as_indexes(folded, overlapping=True)
            if (stop := _word_end(folded, start, end))
        ]
        if self._candidates:
            typos = ((match, self._misspelt(match[0])) for match in self._candidates.finditer(folded))
            found += [Mention(*match.span(), product) for match, product in typos if product]
        kept: list[Mention] = []
        for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
            if not kept or mention.start >= kept[-1].end:
                kept.append(mention)
        return kept

    def canonical(self, product: str | None) -> str | None:
        """The catalog's name for a product column's value ("Sony WH-1000XM4…" is Sony), else the value itself."""
        if product is None or not product.strip():
            return None
        if name := self._by_key.get(name_key(product)):
            return name
        mentions = self.find(product)
        return mentions[0].product if mentions else product.strip()

    def _nearest(self, word: str) -> str | None:
        if word in self._products or self._words is None or is_ordinary(word, self._words):
            return None
        alike = [spelling for spelling in self._long if spelling[0] == word[0]]
        nearest = process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=1)
        return self._products[nearest[0]] if nearest else None


def is_ordinary(word: str, words: Container[str]) -> bool:
    """Whether `word` is one of `words` or two of them joined ("earpads"), and so no misspelt name."""
    return word in words or any(word[:cut] in words and word[cut:] in words for cut in range(3, len(word) - 3))


def _variants(spelling: str) -> Iterator[str]:
    spelling = spelling.strip()
    for form in (spelling, unicodedata.normalize("NFD", spelling), _HUMPS.sub(r"\1\2", spelling)):
        parts = [fold(part) for part in _JOINTS.split(form) if part]
        for joint in (" ", "", "-"):
            yield joint.join(parts).replace("&", "&amp;")
            yield joint.join(parts).replace("'", "")
            yield joint.join(parts)


def _spaced(character: str) -> bool:
    """Whether this is a letter of a script that puts spaces between words."""
    return character.isalpha() and character < "\u2e80"


def _word_end(folded: str, start: int, end: int) -> int | None:
    """Where the mention ends, with a plural s; None if the match is only part of a word or of a number."""
    first, last = folded[start], folded[end - 1]
    before, after = folded[start - 1 : start] if start else "", folded[end : end + 1]
    if (_spaced(before) and (_spaced(first) or first.isdigit())) or (before.isdigit() and first.isdigit()):
        return None
    if last.isdigit() and after.isdigit():
        return None
    if _spaced(last) and _spaced(after):
        plural = after == "s" and end - start > 3 and not _spaced(folded[end + 1 : end + 2])
        return end + 1 if plural else None
    return end
