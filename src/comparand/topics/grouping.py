"""The topics of a run: those that the judge knows, and those that are particular to the product."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder
from comparand.text.language import LATIN_SCRIPT
from comparand.topics.clusters import Vectors, clusters, unit
from comparand.topics.matching import TopicFinder, singular, without_names
from comparand.topics.words import is_filler, split_words, telling_words

_MOST_CLUSTERED, _MOST_PARTICULAR, _MOST_SEEDS, _MOST_BY_WORD = 600, 8, 40, 12
# The mean cosine at which groups of reasons are joined, and the weight in it of sharing words.
_CLOSE, _WORD_WEIGHT = 0.38, 0.35
# A topic of the product's own needs this many reviews, and this share of the run's reasons.
_FEWEST_REVIEWS, _LEAST_SHARE = 3, 0.005
_LONGEST_NAME = 3


@dataclass(frozen=True)
class Phrase:
    """One of a run's distinct reasons, redacted and in lower case, with the number of reviews that give it."""

    text: str
    reviews: int
    learned: str | None = None
    vector: tuple[float, ...] | None = None
    implied: bool = False
    """Whether it is an opinion with no aspect ("cheaper")."""
    language: str = LATIN_SCRIPT

    @cached_property
    def words(self) -> list[str]:
        return telling_words(self.text, self.language)


def group_topics(phrases: Iterable[Phrase], catalog: Catalog) -> dict[str, list[str]]:
    """The catalog's topics if it has any; else the run's, each with the seeds by which `TopicFinder` finds it again.

    A topic that the judge knows needs no seed. The reasons of an LLM or of a run of format 1 have no vectors, so
    those with no learned topic are grouped by their words alone.
    """
    if catalog.topics:
        return {topic: list(seeds) for topic, seeds in catalog.topics.items()}
    phrases = list(phrases)
    learned: Counter[str] = Counter()
    for phrase in phrases:
        if phrase.learned:
            learned[phrase.learned] += phrase.reviews
    topics: dict[str, list[str]] = {topic: [] for topic, _ in learned.most_common()}
    least = max(_FEWEST_REVIEWS, _LEAST_SHARE * sum(each.reviews for each in phrases))
    for topic, seeds in _by_vector(phrases, least):
        topics.setdefault(topic, []).extend(seeds)
    for topic in _by_word(phrases, NameFinder(catalog), least if topics else 1):
        topics.setdefault(topic, [])
    return topics


def _by_vector(phrases: Sequence[Phrase], least: float) -> Iterator[tuple[str, list[str]]]:
    """The groups that recur among the reasons with no learned topic, each named by its commonest words."""
    unnamed = [each for each in phrases if each.vector and not each.learned and each.words][:_MOST_CLUSTERED]
    if not unnamed:
        return
    counts = np.array([each.reviews for each in unnamed], np.float32)
    groups = clusters(_vectors(unnamed), np.sqrt(counts), _CLOSE)
    for rows in sorted(groups, key=lambda rows: -counts[rows].sum())[:_MOST_PARTICULAR]:
        members = [unnamed[row] for row in rows]
        seeds = _harmless(list(dict.fromkeys(each.text for each in members))[:_MOST_SEEDS], phrases)
        members = [each for each in members if each.text in seeds]
        if sum(each.reviews for each in members) >= least:
            yield _name(members), seeds


def _by_word(phrases: Sequence[Phrase], names: NameFinder, least: float) -> Iterator[str]:
    """The commonest word of the aspects that have no vector, then the commonest of those that lack it, and so on."""
    left = [
        replace(each, text=without_names(each.text, names))
        for each in phrases
        if not (each.vector or each.learned or each.implied)
    ]
    for _ in range(_MOST_BY_WORD):
        word, count = _commonest_word(left)
        if count < least:
            return
        yield word
        finder = TopicFinder(Catalog(topics={word: ()}))
        left = [each for each in left if not finder.topic_of(each.text)]


def _vectors(phrases: Sequence[Phrase]) -> Vectors:
    """The judge's vectors, beside a column for each word, since the judge knows little of a new product's words."""
    words = [set(map(singular, phrase.words)) for phrase in phrases]
    columns = sorted(set().union(*words))
    shared = unit(np.array([[word in some for word in columns] for some in words], np.float32))
    judged = unit(np.array([phrase.vector for phrase in phrases], np.float32))
    return np.hstack([judged * (1 - _WORD_WEIGHT) ** 0.5, shared * _WORD_WEIGHT**0.5])


def _harmless(seeds: list[str], phrases: Sequence[Phrase]) -> list[str]:
    """A seed overrules the judge, so one that is mostly found in reasons with a learned topic is left out."""
    finder = TopicFinder(Catalog(topics=dict.fromkeys(seeds, ())))
    balance: Counter[str | None] = Counter()
    for phrase in phrases:
        balance[finder.topic_of(phrase.text)] += -phrase.reviews if phrase.learned else phrase.reviews
    return [seed for seed in seeds if balance[seed] >= 0]


def _commonest_word(phrases: Iterable[Phrase]) -> tuple[str, int]:
    """With the number of its reviews. A lone Chinese character, mostly a mere adjective, loses a tie."""
    counts: Counter[str] = Counter()
    for phrase in phrases:
        counts.update(dict.fromkeys(phrase.words, phrase.reviews))
    return max(counts.items(), key=lambda item: (item[1], len(item[0]) > 1), default=("", 0))


def _name(members: Sequence[Phrase]) -> str:
    """The short phrase in which the group's commonest word mostly stands, or else that word."""
    word, count = _commonest_word(members)
    names: Counter[str] = Counter()
    for phrase in members:
        if word in phrase.words and (name := _as_name(phrase)):
            names[name] += phrase.reviews
    return next((name for name, reviews in names.most_common(1) if 2 * reviews > count), word)


def _as_name(phrase: Phrase) -> str | None:
    """The phrase without the filler around it, if that is short. An English particle ("sign up") stays."""
    spans = list(split_words(phrase.text))
    kept = [index for index, span in enumerate(spans) if not is_filler(phrase.text[slice(*span)], phrase.language)]
    first, last = kept[0], kept[-1]
    if phrase.language == LATIN_SCRIPT and len(spans) == 2:
        last = 1
    return phrase.text[spans[first][0] : spans[last][1]] if len(kept) <= 2 and last - first < _LONGEST_NAME else None
