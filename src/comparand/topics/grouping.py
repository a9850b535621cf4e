"""The topics of a run: those that the judge knows, and those that are particular to the product."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from comparand.catalog.catalog import Catalog
from comparand.topics.clusters import clusterings
from comparand.topics.matching import GENERIC, VAGUE, TopicFinder, singular
from comparand.topics.terms import Phrase, content_words
from comparand.topics.vectors import unit
from comparand.topics.word_grouping import group_by_words

_MOST_CLUSTERED, _MOST_PARTICULAR, _MOST_SEEDS = 600, 6, 40
# The mean cosine at which groups of reasons are joined, and the weight in it of sharing words.
_CLOSE, _WORD_WEIGHT = 0.45, 0.35
# A topic of the product's own needs this many reviews, and this share of the run's reasons.
_FEWEST_REVIEWS, _LEAST_SHARE = 3, 0.01


def group_topics(phrases: Iterable[Phrase], catalog: Catalog, texts: Iterable[str] = ()) -> dict[str, list[str]]:
    """The catalog's topics if it has any; else the run's, each with the seeds by which `TopicFinder` finds it again.

    A topic that the judge knows needs no seed. A sentence judge's reasons have no vectors, and are grouped by their
    words, for which `texts`, a sample of the comparing reviews, supplies further seeds.
    """
    if catalog.topics:
        return {topic: list(seeds) for topic, seeds in catalog.topics.items()}
    phrases = list(phrases)
    judged, unjudged = [each for each in phrases if each.vector], [each for each in phrases if not each.vector]
    learned: Counter[str] = Counter()
    for phrase in judged:
        if phrase.learned:
            learned[phrase.learned] += phrase.reviews
    topics: dict[str, list[str]] = {topic: [] for topic, _ in learned.most_common()}
    further = [*_particular(judged), *(group_by_words(unjudged, catalog, texts).items() if unjudged else ())]
    for topic, seeds in further:
        topics.setdefault(topic, []).extend(seeds)
    return topics


def _particular(phrases: Sequence[Phrase]) -> Iterator[tuple[str, list[str]]]:
    """The groups that recur among the reasons with no learned topic, each named by its commonest words."""
    unnamed = [each for each in phrases if not each.learned and _telling(each)][:_MOST_CLUSTERED]
    if not unnamed:
        return
    counts = np.array([each.reviews for each in unnamed], np.float32)
    [groups] = clusterings(_vectors(unnamed), np.sqrt(counts), [_CLOSE])
    least = max(_FEWEST_REVIEWS, _LEAST_SHARE * sum(each.reviews for each in phrases))
    for rows in sorted(groups, key=lambda rows: -counts[rows].sum())[:_MOST_PARTICULAR]:
        members = [unnamed[row] for row in rows]
        seeds = _harmless(list(dict.fromkeys(each.text for each in members))[:_MOST_SEEDS], phrases)
        members = [each for each in members if each.text in seeds]
        if sum(each.reviews for each in members) >= least:
            yield _name(members), seeds


def _telling(phrase: Phrase) -> list[str]:
    return [word for word in content_words(phrase.text) if word not in VAGUE and word not in GENERIC]


def _vectors(phrases: Sequence[Phrase]) -> np.ndarray:
    """The judge's vectors, beside a column for each word, since the judge knows little of a new product's words."""
    words = [{singular(word) for word in _telling(phrase)} for phrase in phrases]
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


def _name(members: Sequence[Phrase]) -> str:
    """The commonest short phrase among those that hold the group's commonest word, or else that word."""
    words: Counter[str] = Counter()
    for phrase in members:
        words.update(dict.fromkeys(_telling(phrase), phrase.reviews))
    [(word, count)] = words.most_common(1)
    fitting = [each for each in members if word in _telling(each) and len(each.text.split()) <= 2]
    best = max(fitting, key=lambda each: each.reviews, default=None)
    return best.text if best and 2 * best.reviews > count else word
