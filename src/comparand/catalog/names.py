"""Finding a catalog's products in text."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product as combinations

from ahocorasick_rs import AhoCorasick
from rapidfuzz import process
from rapidfuzz.distance import OSA

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import fold, name_key
from comparand.catalog.homonyms import dictionary, is_english_around, is_homonym, is_written_as_word

# A shorter name is one typo away from too many words ("zero" and Zepto).
SHORTEST_WITH_TYPOS = 6
_JOINT = re.compile(
    r"(\s*[&+]\s*(?=\w)|\s(?i:and|'?n'?)\s|(?<=\w)[\s.:!_-]+(?=\w)"
    r"|(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)|(?<=[\u3400-\u9fff])(?=[A-Za-z\d]))"
)
_SPACES = (" ", "", "-")
_ANDS = ("&", " & ", " and ", "&amp;", " &amp; ", "+", " + ", " n ", " 'n' ", " y ", " e ", " et ", " und ")
_PLUS = re.compile(r"(?<=\w)(?: ?\+| plus)$")
_MOST_JOINTS_VARIED = 2
_WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"})
# "BopBox Music" is also written "BB Music". The initials alone would match too much.
_HUMPS = re.compile(r"^([A-Z])[a-z]+([A-Z])[a-z]+(?= \w)")
_ADDRESS = re.compile(r"(?:https?://|\bwww\.[\w.-]{1,200}/)[!-(*-~]+|[a-z\d._+-]{1,64}@[a-z\d-]{1,63}\.[a-z.]{2,}")
_HANDLE = re.compile(r"(?<![A-Za-z\d&])[@#]([A-Za-z\d_]{2,50})")
# What follows such a word in a product's title is what it fits or imitates.
_FITS = re.compile(
    r"\b(?:for|fits?|compatible|with|like|vs|replaces?|replacement|alternative"
    r"|para|pour|fur|compativel|kompatibel|con|com|avec|mit)\b|适用|兼容"
)
_FIRST_WORDS = re.compile(r"(?:\s*\S+){1,3}")


@dataclass(frozen=True, slots=True, order=True)
class Mention:
    start: int
    end: int
    product: str


class NameFinder:
    """Finds names and aliases as whole words, whatever their case, accents, spacing or punctuation.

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
        self._long: dict[str, list[str]] = {}
        for spelling in self._spellings if words is not None else ():
            if len(spelling) >= SHORTEST_WITH_TYPOS and spelling.isascii() and spelling.isalpha():
                self._long.setdefault(spelling[0], []).append(spelling)
        long_word = rf"(?<![a-z])[{''.join(self._long)}][a-z]{{{SHORTEST_WITH_TYPOS - 2},}}"
        self._long_word = re.compile(long_word) if self._long else None
        self._misspelt = lru_cache(maxsize=2**16)(self._nearest)
        self._unlisted = lru_cache(maxsize=1024)(self._finder_of)

    def find(self, text: str, product: str | None = None) -> list[Mention]:
        """The mentions in order. Of two that overlap, the one that starts first, then the longer, is kept.

        `product` is the canonical name of the reviewed product. It is found even if the catalog lacks it.
        Links, e-mail addresses and ordinary uses of a word ("the target time") hold no mention.
        """
        folded = fold(text)
        found = list(self._exact(text, folded))
        if product and (own := self._unlisted(product)):
            found += own._exact(text, folded)
            found += own._typos(text, folded, besides=self._products)
        found += self._typos(text, folded)
        if found and ("/" in text or "@" in text):
            addresses = [match.span() for match in _ADDRESS.finditer(folded)]
            found = [each for each in found if not any(start <= each.start < end for start, end in addresses)]
        return [each for each in _without_overlaps(found) if not is_homonym(text, each.start, each.end)]

    def exactly(self, spelling: str) -> str | None:
        """The product that has `spelling` as its name or an alias."""
        return self._by_key.get(name_key(spelling))

    def canonical(self, product: str | None) -> str | None:
        """The catalog's name for a product column's value ("Sony WH-1000XM4…" is Sony), else the value itself.

        Only a name that opens the value, or follows "by", is its brand. A value one typo from a name is not that name.
        """
        if product is None or not product.strip():
            return None
        if name := self.exactly(product):
            return name
        folded, within = fold(product), len(opening(product))
        for mention in _without_overlaps(self._exact(product, folded)):
            if mention.start < within or folded.endswith(" by ", 0, mention.start):
                return mention.product
        return product.strip()

    def _finder_of(self, product: str) -> "NameFinder | None":
        """A finder for one product that the catalog lacks. The catalog itself is indexed only once."""
        if name_key(product) in self._by_key or not any(map(str.isalpha, product)):
            return None
        return NameFinder(Catalog({product: ()}), self._words)

    def _exact(self, text: str, folded: str) -> Iterator[Mention]:
        matches = self._automaton.find_matches_as_indexes(folded, overlapping=True)
        handles = [each.span(1) for each in _HANDLE.finditer(text)] if matches and ("@" in text or "#" in text) else []
        # The longest first, so that "Zentas" is that name where it is listed, and not the plural of Zenta.
        for index, start, end in sorted(matches, key=lambda match: -match[2]):
            name = self._products[self._spellings[index]]
            if stop := _word_end(folded, start, end):
                yield Mention(start, stop, name)
            elif handle := next((span for span in handles if _names_handle(text, span, start, end)), None):
                yield Mention(*handle, name)

    def _typos(self, text: str, folded: str, besides: Container[str] = ()) -> Iterator[Mention]:
        for match in self._long_word.finditer(folded) if self._long_word else ():
            name = None if match[0] in besides else self._misspelt(match[0])
            # In another language, a word that the dictionary lacks is seldom a typo.
            if name and (is_english_around(text, *match.span()) or not is_written_as_word(text, *match.span())):
                yield Mention(*match.span(), name)

    def _nearest(self, word: str) -> str | None:
        if word in self._products or self._words is None or is_ordinary(word, self._words):
            return None
        nearest = process.extractOne(word, self._long[word[0]], scorer=OSA.distance, score_cutoff=1)
        return self._products[nearest[0]] if nearest else None


def opening(title: str) -> str:
    """The first words of a product's title, which say what it is and not what it fits or imitates."""
    words = match[0] if (match := _FIRST_WORDS.match(title)) else ""
    return words[: fits.start()] if (fits := _FITS.search(fold(words))) else words


def is_ordinary(word: str, words: Container[str]) -> bool:
    """Whether `word` is in the dictionary, or is one of `words` or two of them joined ("earpads"): no misspelt name."""
    if word in words or word in dictionary():
        return True
    return any(word[:cut] in words and word[cut:] in words for cut in range(3, len(word) - 3))


def _without_overlaps(mentions: Iterable[Mention]) -> list[Mention]:
    """Of mentions with the same span, the first given is kept."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


def _variants(spelling: str) -> set[str]:
    """The folded ways to write a name: "Dr. Pepper" as "dr pepper", "H&M" as "h and m", "Barqs" as "barq's"."""
    spelling = spelling.strip().replace("’", "'")
    typed = spelling.translate(_WITHOUT_UMLAUTS)
    variants: set[str] = set()
    for form in {spelling, unicodedata.normalize("NFD", spelling), _HUMPS.sub(r"\1\2", spelling), typed}:
        pieces = [fold(piece) for piece in _JOINT.split(form)]
        parts, joints = pieces[::2], [_joints(*pair) for pair in zip(pieces[::2], pieces[1::2], strict=False)]
        if len(joints) <= _MOST_JOINTS_VARIED:
            choices: Iterable[Iterable[str]] = combinations(*joints)
        else:
            styles = [(), *combinations(_SPACES, _ANDS)]
            choices = ([next((one for one in style if one in each), each[0]) for each in joints] for style in styles)
        for chosen in choices:
            variants.add("".join(part + joint for part, joint in zip(parts, [*chosen, ""], strict=True)))
    for variant in list(variants):
        if _PLUS.search(variant):
            variants.update(_PLUS.sub(plus, variant) for plus in ("+", " +", " plus", "plus"))
        if "'" in variant:
            variants.update(variant.replace("'", apostrophe) for apostrophe in ("", "&#39;"))
        elif len(variant) > 4 and variant.endswith("s") and variant not in dictionary():
            variants.add(f"{variant[:-1]}'s")
        elif len(variant) > 4 and variant[0] in "ldo" and variant.isalpha():
            variants.add(f"{variant[0]}'{variant[1:]}")
        variants.add(variant.rstrip("!."))
    return variants


def _joints(part: str, joint: str) -> tuple[str, ...]:
    """What may stand between `part` and the next one, where the catalog has `joint`."""
    if joint.strip(" '") in ("&", "+", "and", "n"):
        return (joint, *_ANDS)
    # Only an abbreviation takes a full stop: after a word it would end the sentence.
    abbreviation = len(part) <= 3 and part.isalpha() and part not in dictionary()
    extra = (".", ". ") if abbreviation else (": ",) if joint == " " else ()
    return tuple(dict.fromkeys((joint, *_SPACES, *extra)))


def _names_handle(text: str, handle: tuple[int, int], start: int, end: int) -> bool:
    """Whether the match is one of the words that a handle or hashtag joins: "@BopboxHelp", "#ThanksBopbox"."""
    first, last = handle
    if not first <= start < end <= last or end - start < 3:
        return False
    opens = start == first or text[start - 1] == "_" or (text[start].isupper() and text[start - 1].islower())
    closes = end == last or (text[end].isupper() and text[end - 1].islower()) or not text[end].isalpha()
    # Without capitals, only a long name that is no word can be told from the start of another.
    distinct = (
        text[first - 1] == "@" and end - start >= SHORTEST_WITH_TYPOS and fold(text[start:end]) not in dictionary()
    )
    return opens and (closes or distinct)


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
