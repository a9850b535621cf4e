"""The terms that topics are made of: a run's aspects and telling opinions, without their filler."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import fold
from comparand.catalog.names import NameFinder
from comparand.topics.matching import GENERIC, VAGUE, without_names
from comparand.topics.vectors import split_words

FILLER = frozenset(
    """a an the this that these those my your our their its his her it they them you we i me us of to for in on at by
    with from as than and or but so if not no nor never none nothing any all some every each other others another own
    is are was were be been being am do does did have has had get gets got can cannot could will would should may
    very too much many far way lot bit little just even also still really almost quite about up down out off there
    what which who how when where anywhere near nowhere dont doesnt isnt cant wont one ones two twice half times
    thing things stuff everything something anything app apps application product products version new old make makes
    making give gives take takes go goes back day days week weeks today now
    since before after long often sometimes always
    的 了 是 也 都 就 还 更 最 很 太 挺 不 没 没有 比 和 跟 与 有 在 得 着 点 些 一点 一些 有点 稍微 非常 完全
    这么 那么 很多 这 那 这个 一个 其他 其它 各 以前 之前 上次 要 能 可以
    起来 出来 东西 产品 多少 还要 还是 比较 真的""".split()  # noqa: SIM905
)
# "Works better" has an aspect, but tells no more than "is better".
_EMPTY = frozenset(
    {"work", "works", "worked", "working", "use", "experience", "overall", "整体", "方面", "感觉", "体验"}
)
# An English opinion that grades an adjective.
_GRADED = re.compile(r"\b(?:more|less|most|least|as)\b|\w(?:er|est)\b")
LONGEST_TERM = 3
_MOST_TEXTS = 1_500
_LONGEST_TEXT = 1_000


@dataclass(frozen=True, slots=True)
class Phrase:
    """One of a run's distinct reasons, redacted and in lower case, with the number of reviews that give it."""

    text: str
    reviews: int
    learned: str | None = None
    vector: tuple[float, ...] | None = None
    implied: bool = False
    """Whether it is an opinion with no aspect ("cheaper")."""


@dataclass(slots=True)
class Terms:
    """In how many reviews each term is a stated aspect, an opinion with no aspect, or a word anywhere."""

    aspects: Counter[str] = field(default_factory=Counter)
    opinions: Counter[str] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)


def terms_of(phrases: Iterable[Phrase], catalog: Catalog, texts: Iterable[str]) -> Terms:
    """Aspects and opinions come from `phrases`, words from the first `_MOST_TEXTS` of `texts`."""
    names, aspects, opinions, terms = NameFinder(catalog), Counter[str](), Counter[str](), Terms()
    for each in phrases:
        (opinions if each.implied else aspects)[fold(each.text)] += each.reviews
    for text in islice(texts, _MOST_TEXTS):
        terms.words.update(list(dict.fromkeys(content_words(fold(without_names(text[:_LONGEST_TEXT], names))))))
    for phrase, count in aspects.items():
        for term in _aspect_terms(without_names(phrase, names)):
            terms.aspects[term] += count
    for phrase, count in opinions.items():
        # Several words make an idiom ("holds a candle") far more often than a quality.
        match content_words(without_names(phrase, names)):
            case [word] if word not in VAGUE and (_GRADED.search(phrase) or not word.isascii()):
                terms.opinions[word] += count
    return terms


def content_words(text: str) -> list[str]:
    return [text[start:end] for start, end in split_words(text) if _has_content(text[start:end])]


def _has_content(word: str) -> bool:
    lone_letter = len(word) == 1 and word.isascii()
    return not (word in FILLER or word in GENERIC or word.isdigit() or "'" in word or lone_letter)


def _aspect_terms(phrase: str) -> Iterator[str]:
    """A short aspect whole, without filler at its ends; of a long one, each telling word."""
    words = split_words(phrase)
    kept = [place for place, (start, end) in enumerate(words) if _has_content(phrase[start:end])]
    if len(kept) == 1 and phrase[slice(*words[kept[0]])] in _EMPTY:
        return
    if kept and kept[-1] - kept[0] < LONGEST_TERM:
        yield " ".join(phrase[words[kept[0]][0] : words[kept[-1]][1]].replace("-", " ").split())
    else:
        yield from (word for word in content_words(phrase) if word not in VAGUE)
