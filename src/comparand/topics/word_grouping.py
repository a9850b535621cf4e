"""Grouping the reasons of a sentence judge, which gives no vectors, by static word vectors."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from comparand.catalog.catalog import Catalog
from comparand.topics.clusters import clusterings
from comparand.topics.matching import VAGUE, singular
from comparand.topics.terms import Phrase, Terms, content_words, terms_of
from comparand.topics.vectors import Vectors, language_of_word, unit, word_vectors

FEWEST_TOPICS = 7
MOST_TOPICS = 12
MOST_SEEDS = 40
# Groups are joined, the closest first, until the largest twelve hold this share of all the uses of a term.
_COVERAGE = 0.8
# Beyond the first seven, a topic needs this share of them.
_LEAST_SHARE = 0.02
_MOST_CLUSTERED = 400
_MOST_RELATED = 6
_VAGUE_WEIGHT = 0.3
_SHORTEST_TYPO = 5
_DOUBLED = re.compile(r"([a-z])\1")
_MERE_VERDICTS = (
    *("good", "great", "best", "amazing", "excellent", "happy", "superior", "bad", "terrible", "useless", "annoying"),
    *("similar", "好", "不错", "棒", "满意", "喜欢", "差", "垃圾", "不如", "一样", "差不多", "秒杀"),
)


@dataclass(frozen=True, slots=True)
class _Cosines:
    """How close is close, in one language's table."""

    tightest: float
    """Groups this close are always one topic."""
    loosest: float
    """Groups further apart never are."""
    synonym: float
    verdict: float
    """An opinion this close to "good" or "same" names no quality."""


_COSINES = {"en": _Cosines(0.46, 0.38, 0.74, 0.6), "zh": _Cosines(0.46, 0.44, 0.83, 0.75)}


@dataclass(slots=True)
class _Topic:
    language: str
    terms: Counter[str]
    synonyms: list[str] = field(default_factory=list)


def group_by_words(phrases: Iterable[Phrase], catalog: Catalog, texts: Iterable[str]) -> dict[str, list[str]]:
    """Up to twelve topics, each named by its commonest aspect, with its seeds. `texts` supplies further seeds."""
    terms = terms_of(phrases, catalog, texts)
    counts = terms.aspects + _qualities(terms.opinions)
    typos = _typos(terms.aspects)
    by_language: dict[str, Counter[str]] = {}
    usual: dict[str, str] = {}
    for term in sorted(counts, key=lambda term: (term in typos, -counts[term], len(term), term)):
        form = usual.setdefault(singular(typos.get(term, term)), term)
        by_language.setdefault(language_of_word(term), Counter())[form] += counts[term]

    groups = [group for language, used in by_language.items() for group in _grouped(language, used)]
    groups.sort(key=lambda group: -_support(group, terms))
    least = max(2, _LEAST_SHARE * counts.total())
    recurring = sum(_support(group, terms) >= least for group in groups)
    topics = groups[: min(max(recurring, FEWEST_TOPICS), MOST_TOPICS)]
    for language, used in by_language.items():
        if alike := [topic for topic in topics if topic.language == language]:
            _adopt_leftovers(alike, used)
            _adopt_synonyms(alike, [word for word, count in terms.words.most_common() if count > 1])
    for topic in topics:
        topic.synonyms[:0] = (typo for typo, meant in typos.items() if usual.get(singular(meant)) in topic.terms)
    topics.sort(key=lambda topic: -topic.terms.total())
    return {_name(topic, terms): _seeds(topic, topics) for topic in topics}


def _support(topic: _Topic, terms: Terms) -> float:
    """How often a topic's terms are used. Opinions count half, and so do one-offs, which are often misreadings."""
    return sum(count if term in terms.aspects and count > 1 else count / 2 for term, count in topic.terms.items())


def _embedded(phrases: list[str], language: str) -> Vectors:
    table = word_vectors(language)
    rows = table.of([""] * len(phrases))
    for place, phrase in enumerate(phrases):
        words = [table.known_form(word) for word in content_words(phrase)]
        rows[place] = np.array([_VAGUE_WEIGHT if word in VAGUE else 1 for word in words]) @ table.of(words)
    return unit(rows)


def _qualities(opinions: Counter[str]) -> Counter[str]:
    """The opinions that name a quality ("cheaper"), unlike those that only mean good, bad or alike ("more awful")."""
    qualities: Counter[str] = Counter()
    for language in sorted(set(map(language_of_word, opinions))):
        table = word_vectors(language)
        words = [word for word in opinions if language_of_word(word) == language and word in table.ranks]
        cosines = (table.of(words) @ table.of(list(_MERE_VERDICTS)).T).max(axis=1)
        for word, cosine in zip(words, cosines, strict=True):
            if cosine < _COSINES[language].verdict:
                qualities[word] = opinions[word]
    return qualities


def _typos(aspects: Counter[str]) -> dict[str, str]:
    """Aspects that are another one misspelt: no word at all and one slip away, or with a letter doubled ("adds")."""
    words = [term for term, _ in aspects.most_common() if term.isascii() and term.isalpha()]
    known = [word for word in words if word in word_vectors("en").ranks]
    typos = {}
    for word in words:
        single = _DOUBLED.sub(r"\1", word)
        if single != word and single in aspects:
            typos[word] = single
        elif (
            len(word) >= _SHORTEST_TYPO
            and word not in word_vectors("en").ranks
            and (nearest := process.extractOne(word, known, scorer=OSA.distance, score_cutoff=1))
        ):
            typos[word] = nearest[0]
    return typos


def _grouped(language: str, used: Counter[str]) -> list[_Topic]:
    phrases = [phrase for phrase, _ in used.most_common(_MOST_CLUSTERED)]
    counts = np.array([used[phrase] for phrase in phrases], np.float32)
    vectors, cosines = _embedded(phrases, language), _COSINES[language]
    groups: list[list[int]] = []
    for groups in clusterings(vectors, np.sqrt(counts), np.linspace(cosines.tightest, cosines.loosest, 6)):
        if sum(sorted(counts[rows].sum() for rows in groups)[-MOST_TOPICS:]) >= _COVERAGE * counts.sum():
            break
    # A word that the table lacks, said once, is more likely a slip than a topic.
    groups = [rows for rows in groups if counts[rows].sum() > 1 or vectors[rows].any()]
    return [_Topic(language, Counter({phrases[row]: used[phrases[row]] for row in rows})) for rows in groups]


def _adopt_leftovers(topics: list[_Topic], used: Counter[str]) -> None:
    """Give the terms of the smaller groups to a topic, where one is close both as a whole and in its nearest term."""
    language = topics[0].language
    leftovers = [term for term in used if not any(term in topic.terms for topic in topics)]
    vectors, closeness = _embedded(leftovers, language), []
    for topic in topics:
        cosines = vectors @ _embedded(list(topic.terms), language).T
        closeness.append((cosines @ list(topic.terms.values()) / topic.terms.total() + cosines.max(axis=1)) / 2)
    for term, row in zip(leftovers, np.transpose(closeness), strict=True):
        if row.max() >= _COSINES[language].tightest:
            topics[row.argmax()].terms[term] = used[term]


def _adopt_synonyms(topics: list[_Topic], words: list[str]) -> None:
    """Add the reviews' other words for each topic's main terms, for the reviews that state no aspect."""
    language = topics[0].language
    taken = {singular(form) for topic in topics for term in topic.terms for form in (term, _core(term))}
    words = [word for word in words if len(word) > 1 and word not in VAGUE and singular(word) not in taken]
    vectors, closeness = word_vectors(language).of(words), []
    for topic in topics:
        leading = topic.terms.most_common(3)
        main = [_core(term) for term, count in leading if (count > 1 or len(leading) == 1) and term not in VAGUE]
        closeness.append((vectors @ word_vectors(language).of(main).T).max(axis=1, initial=0))
    for word, row in zip(words, np.transpose(closeness), strict=True):
        synonyms = topics[row.argmax()].synonyms
        if row.max() >= _COSINES[language].synonym and len(synonyms) < _MOST_RELATED:
            synonyms.append(word)


def _core(term: str) -> str:
    """The one telling word of a term that has just one: "sound" of "sound quality"."""
    telling = [word for word in content_words(term) if word not in VAGUE]
    return telling[0] if len(telling) == 1 and len(telling[0]) > 1 else term


def _name(topic: _Topic, terms: Terms) -> str:
    return max(topic.terms, key=lambda term: (term in terms.aspects, topic.terms[term] / (3 if term in VAGUE else 1)))


def _seeds(topic: _Topic, topics: list[_Topic]) -> list[str]:
    """A topic's terms, the commonest first, without those that a shorter seed already finds."""
    elsewhere = {singular(_core(term)) for other in topics if other is not topic for term in other.terms}
    ranked = [term for term, _ in topic.terms.most_common()]
    forms = [term if singular(_core(term)) in elsewhere else _core(term) for term in ranked]
    words = {singular(form) for form in forms if form not in VAGUE and len(form) > 1}
    seeds: dict[str, str] = {}
    for form in forms:
        parts = {singular(word) for word in content_words(form) if word != form}
        if not parts & words or parts & elsewhere - VAGUE:
            seeds.setdefault(singular(form), form)
    return list(dict.fromkeys([*list(seeds.values())[:MOST_SEEDS], *topic.synonyms]))
