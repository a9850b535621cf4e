"""A repeatable sample of the reviews, and what the model says about its sentences."""

import heapq
import re
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Protocol

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import name_key
from comparand.catalog.names import NameFinder
from comparand.records import Review
from comparand.text.language import HAN_SCRIPT, LATIN_SCRIPT, review_language
from comparand.text.markup import own_words, plain
from comparand.text.redaction import redact
from comparand.text.sentences import split_sentences

_MOST_REVIEWS, _MOST_CHARACTERS, _CHARACTERS_OF_A_REVIEW = 40_000, 5_000_000, 2_000
_MOST_PRODUCT_VALUES, _REVIEWS_FOR_LANGUAGE = 100_000, 200
_SHORTEST_REPEAT = 100
# Two people do not write the same this many tokens before a name, or after it.
_PASTED_TOKENS = 30
_WIDE = re.compile("[\u2e80-\ud7ff]")
# How much of a sentence is kept on each side of a name, in tokens: for tagging it, and for judging it.
_SNIPPET_TOKENS, _PASSAGE_TOKENS = 14, 26


class TaggedName(NamedTuple):
    """A product name in a sentence: the reviewed product's `own`, one that is `compared`, or a mere mention."""

    text: str
    own: bool
    compared: bool


class NameModel(Protocol):
    """What discovery needs from the model."""

    @property
    def languages(self) -> Sequence[str]:
        """The languages that it was taught."""

    @property
    def words(self) -> Container[str]:
        """Ordinary words, which are never taken for a misspelt name."""

    def gate_chances(self, sentences: Sequence[str], language: str) -> Sequence[float]:
        """The probability that each sentence compares. It costs a small fraction of `names`."""

    def names(self, sentences: Sequence[str], language: str) -> Sequence[Sequence[TaggedName]]:
        """The product names in each sentence."""


class Place(NamedTuple):
    """A span of the sample's review number `review`."""

    review: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sampled:
    """A review's fields as one plain text, of which a very long one keeps both ends."""

    text: str
    source: str | None
    row: int
    product: str | None
    language: str | None


def tokens_in(text: str) -> int:
    """About how many tokens the encoder makes of `text`."""
    wide = 0 if text.isascii() else len(_WIDE.findall(text))
    return 2 + wide + (len(text) - wide) // 4


class Sample:
    """The reviews with the smallest hashes, so the same input gives the same sample in any order and under any path.

    Attributes:
        reviews: The sampled reviews.
        total: The number of reviews in the input.
        product_values: How often the input's product column has each value.
        unnamed_sources: The sources in which no review has a product, in the order of the input.
    """

    def __init__(self, model: NameModel, reviews: Iterable[Review]) -> None:
        self.model = model
        self.total = 0
        self.product_values = Counter[str]()
        self._named: dict[str | None, bool] = {}
        chosen = heapq.nsmallest(_MOST_REVIEWS, self._keyed(reviews), key=lambda pair: pair[0])
        fitting = bisect_right(list(accumulate(len(review.text) for _, review in chosen)), _MOST_CHARACTERS)
        # The analysis counts a repeated review once, so its names must not gain from the repeats.
        distinct = {
            (each.text, each.product) if len(each.text) >= _SHORTEST_REPEAT else number: each
            for number, (_, each) in enumerate(chosen[:fitting])
        }
        self.reviews = [replace(each, text=plain(own_words(each.text)).text) for each in distinct.values()]
        self.unnamed_sources = [source for source, named in self._named.items() if not named]
        self._sentences: dict[int, list[tuple[int, int]]] = {}
        self._languages: dict[Place, str] = {}
        self._chances: dict[str, float] = {}
        self._tagged: dict[str, Sequence[TaggedName]] = {}

    def _keyed(self, reviews: Iterable[Review]) -> Iterator[tuple[tuple[int, str, str], Sampled]]:
        for review in reviews:
            self.total += 1
            product = (review.product or "").strip()
            self._named[review.source] = self._named.get(review.source, False) or bool(product)
            if product and (product in self.product_values or len(self.product_values) < _MOST_PRODUCT_VALUES):
                self.product_values[product] += 1
            text, half = "\n".join(review.fields().values()), _CHARACTERS_OF_A_REVIEW // 2
            if len(text) > _CHARACTERS_OF_A_REVIEW:
                text = f"{text[:half]}\n{text[-half:]}"
            sampled = Sampled(text, review.source, review.row, product or None, review.language)
            yield (zlib.crc32(text.encode(errors="replace"), review.row), text, product), sampled

    @cached_property
    def _language(self) -> str:
        taught, some = self.model.languages, self.reviews[:_REVIEWS_FOR_LANGUAGE]
        counts = Counter(review_language(each.text, taught=taught, declared=each.language) for each in some)
        return max(taught, key=lambda language: (counts[language], language == "en"))

    @property
    def has_dictionary(self) -> bool:
        """Whether the English dictionary can tell its ordinary words in Latin script from its names."""
        return self._language in (LATIN_SCRIPT, HAN_SCRIPT)

    def find(self, names: Iterable[str]) -> dict[str, list[Place]]:
        """Every mention of each of `names`, which must differ in more than case and spacing."""
        places: dict[str, list[Place]] = {name: [] for name in names}
        finder = NameFinder(Catalog(dict.fromkeys(places, ())))
        for index, review in enumerate(self.reviews if places else ()):
            for mention in finder.find(review.text):
                places[mention.product].append(Place(index, mention.start, mention.end))
        return places

    def unpasted(self, places: Iterable[Place]) -> list[Place]:
        """`places`, with only the first of those in a passage that was pasted into several reviews, as spam is."""
        kept, seen = [], set[str]()
        for place in places:
            text = self.reviews[place.review].text
            reach = _PASTED_TOKENS * (1 if _WIDE.search(self.written(place)) else 4)
            sides = text[max(place.start - reach, 0) : place.start], text[place.end : place.end + reach]
            if seen.isdisjoint(sides):
                kept.append(place)
            seen.update(side for side in sides if len(side) == reach)
        return kept

    def sentences(self, review: int) -> list[tuple[int, int]]:
        if review not in self._sentences:
            self._sentences[review] = split_sentences(self.reviews[review].text)
        return self._sentences[review]

    def written(self, place: Place) -> str:
        return self.reviews[place.review].text[place.start : place.end]

    def snippet(self, place: Place) -> str:
        """The words around `place`, within its sentence."""
        return self.written(Place(place.review, *self._span(place, _SNIPPET_TOKENS, neighbours=0)))

    def passage(self, place: Place) -> Place:
        """The words around `place`, reaching into the sentences before and after."""
        return Place(place.review, *self._span(place, _PASSAGE_TOKENS, neighbours=1))

    def quote(self, place: Place) -> str:
        return " ".join(redact(self.reviews[place.review].text)[slice(*self._span(place, _PASSAGE_TOKENS, 0))].split())

    def _span(self, place: Place, tokens: int, neighbours: int) -> tuple[int, int]:
        text, sentences = self.reviews[place.review].text, self.sentences(place.review) or [place[1:]]
        at = max(bisect_right(sentences, (place.start, len(text))) - 1, 0)
        start = min(sentences[max(at - neighbours, 0)][0], place.start)
        end = max(sentences[min(at + neighbours, len(sentences) - 1)][1], place.end)
        reach = tokens * (end - start) // max(tokens_in(text[start:end]) - 2, 1)
        if (cut := place.start - reach) > start:
            start = text.find(" ", cut, cut + reach // 3) + 1 or cut
        if (cut := place.end + reach) < end:
            end = max(text.rfind(" ", cut - reach // 3, cut), 0) or cut
        return start, end

    def is_private(self, place: Place) -> bool:
        """Whether `place` lies in an e-mail address or a phone number."""
        return redact(self.reviews[place.review].text)[place.start : place.end] != self.written(place)

    def language_at(self, place: Place) -> str:
        """The language of the review, not counting the name at `place`."""
        if place not in self._languages:
            review, taught = self.reviews[place.review], self.model.languages
            names = [self.written(place)] if place.end - place.start < len(review.text) else []
            self._languages[place] = review_language(review.text, taught=taught, declared=review.language, names=names)
        return self._languages[place]

    def is_readable(self, place: Place) -> bool:
        return self.language_at(place) in self.model.languages

    def chances(self, sentences: Sequence[str]) -> list[float]:
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self._chances]
        self._chances.update(zip(new, self.model.gate_chances(new, self._language) if new else (), strict=True))
        return [self._chances[sentence] for sentence in sentences]

    def tags_of(self, places: Sequence[Place]) -> list[list[TaggedName]]:
        """How the model tags the name at each place: no tag, or one for each time that the sentence has it."""
        keys = [name_key(self.written(place)) for place in places]
        names_at = self.tagged([(self.snippet(place), place) for place in places])
        return [
            [each for each in names if (tagged := name_key(each.text)) and (key in tagged or tagged in key)]
            for key, names in zip(keys, names_at, strict=True)
        ]

    def tagged(self, sentences: Sequence[tuple[str, Place]]) -> list[Sequence[TaggedName]]:
        """The names in each sentence, read in the language at its place. An untaught language has none."""
        new = {text: self.language_at(place) for text, place in sentences if text not in self._tagged}
        for language in self.model.languages:
            if some := [text for text in new if new[text] == language]:
                self._tagged.update(zip(some, self.model.names(some, language), strict=True))
        return [self._tagged.get(text, ()) for text, _ in sentences]
