"""Finding a catalog's topics in aspects, in opinions and in running text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import fold
from comparand.catalog.names import NameFinder
from comparand.records import Comparison

# Opinions that say who wins and not on what.
GENERIC = frozenset(
    """good better best bad worse worst more most less least fewer great greater greatest nice nicer nicest well fine
    superior inferior same similar equal equivalent different difference like unlike alike comparable compare compared
    compares comparison prefer prefers preferred rather beat beats win wins lose loses over ahead behind par close
    higher lower top love hate favorite favourite recommend upgrade downgrade improved improvement rival match
    好 差 强 弱 棒 高 低 多 少 更好 最好 最差 不错 好多 好些 不如 一样 差不多 相当 不同 区别 差距 差别 优势 喜欢 不输
    不像 比不上 没法比 秒杀 吊打 媲美 提升 进步 升级""".split()  # noqa: SIM905
)
# Words that name an aspect only for want of a better one: "sound quality" is about sound.
VAGUE = frozenset(
    """quality experience performance feature features option options function functions functionality issue issues
    problem problems life time level amount number ability effect effects overall use work works working worked feel
    feels look looks
    效果 功能 质量 品质 体验 感觉 时间 能力 问题 方面 整体 表现 程度 使用""".split()  # noqa: SIM905
)
# With no spaces to keep them apart, the seed 美 would be found in 媲美.
_GENERIC_CHINESE = re.compile(
    "|".join(sorted(word for word in GENERIC if len(word) > 1 and word[0] > "z" and "好" not in word))
)
_SHORTEST_VERB = 4
_WORD_BREAKS = re.compile(r"[\s_-]+")


@dataclass(frozen=True, slots=True)
class _Form:
    """One spelling of a seed. A `comparative` ("cheaper" of "cheap") is looked for in opinions only."""

    topic: str
    seed: str
    comparative: bool = False


class TopicFinder:
    """Finds a topic by its name or a seed, as whole words, whatever their case or regular ending."""

    def __init__(self, catalog: Catalog) -> None:
        listed = [(seed, topic) for topic, seeds in catalog.topics.items() for seed in seeds]
        listed += [(topic, topic) for topic in catalog.topics]
        seeds = [(_WORD_BREAKS.sub(" ", fold(seed)).strip(), topic) for seed, topic in listed]
        self._renamed = dict(reversed(seeds))
        self._seeded = {seed for seed, _ in seeds[: len(seeds) - len(catalog.topics)]}
        self._forms: dict[str, _Form] = {}
        # What the catalog spells out goes before any inflection of another seed.
        for spell, comparative in ((_as_written, False), (_inflections, False), (_comparatives, True)):
            for seed, topic in seeds:
                for spelling in spell(seed) if seed else ():
                    self._forms.setdefault(spelling, _Form(topic, seed, comparative))
        self._spellings = list(self._forms)
        self._automaton = AhoCorasick(self._spellings)
        self._named = lru_cache(maxsize=2**14)(self._best)

    def topic_of(self, text: str, learned: str | None = None, *, implied: bool = False) -> str | None:
        """The topic of a reason: the catalog's, if `text` holds one of its seeds, else the judge's `learned` one.

        A learned topic that the catalog lists as a seed is thereby renamed.
        An `implied` reason is an opinion with no aspect ("cheaper"), in which comparatives count and "better" does not.
        """
        if learned is None:
            return self._named(text, implied, False)
        # A listed topic's mere name does not overrule the judge: "delivery fee" may be about price.
        return self._named(text, implied, learned in self._renamed) or self._renamed.get(learned, learned)

    def topic_of_comparison(self, comparison: Comparison) -> str | None:
        """The topic of the aspect or, where none is stated, the one that the opinion implies."""
        span = comparison.aspect or comparison.opinion
        return self.topic_of(span.words, implied=comparison.aspect is None) if span else None

    def find(self, text: str) -> dict[str, tuple[int, int]]:
        """The topics that running text touches, each with the `(start, end)` of its first word.

        Vague seeds ("quality") and lone Chinese characters occur everywhere, and do not count here.
        """
        found: dict[str, tuple[int, int]] = {}
        done = 0
        for start, end, form in sorted(self._hits(text), key=lambda hit: (hit[0], -hit[1])):
            telling = end - start > 1 and not (form.comparative or form.seed in VAGUE or form.seed in GENERIC)
            if telling and start >= done:
                found.setdefault(form.topic, (start, end))
                done = end
        return found

    def _best(self, words: str, implied: bool, seeds_only: bool) -> str | None:
        if implied:
            words = _GENERIC_CHINESE.sub(" ", words)
        ranked = [
            ((form.seed not in VAGUE, form.seed.count(" "), _han_length(form.seed), -start), form.topic)
            for start, end, form in self._hits(words)
            if (form.seed not in GENERIC and fold(words[start:end]) not in GENERIC if implied else not form.comparative)
            and (form.seed in self._seeded or not seeds_only)
        ]
        return max(ranked)[1] if ranked else None

    def _hits(self, text: str) -> Iterator[tuple[int, int, _Form]]:
        folded = fold(text)
        for index, start, end in self._automaton.find_matches_as_indexes(folded, overlapping=True):
            if not _inside_word(folded, start) and not _inside_word(folded, end):
                yield start, end, self._forms[self._spellings[index]]


def without_names(text: str, names: NameFinder) -> str:
    """`text` at the same length with products blanked out, so that naming Apple Music is not talking about music."""
    for mention in names.find(text):
        text = text[: mention.start] + " " * (mention.end - mention.start) + text[mention.end :]
    return text


def _inside_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1 : at + 1].isalpha() and max(text[at - 1 : at + 1]) < "\u2e80"


def _han_length(seed: str) -> int:
    return 0 if seed.isascii() else len(seed)


def singular(word: str) -> str:
    """The regular singular of an English word or of a phrase's last word."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "shes", "ches", "xes")):
        return word[:-2]
    return word[:-1] if len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us", "is")) else word


def _as_written(seed: str) -> list[str]:
    return [seed, seed.replace(" ", "-")]


def _inflections(seed: str) -> list[str]:
    if not (seed[-1].isascii() and seed[-1].isalpha()):
        return []
    base = singular(seed)
    plural = _ended(base, "es") if base.endswith(("s", "x", "ch", "sh", "y")) else base + "s"
    verbs = [_ended(base, "ed"), _ended(base, "ing")] if len(base) >= _SHORTEST_VERB else []
    return [base, base + "s", plural, *verbs]


def _comparatives(seed: str) -> list[str]:
    if not (seed.isascii() and seed.isalpha()):
        return []
    return [spelling for end in ("er", "est") for spelling in (_ended(seed, end), seed + seed[-1] + end)]


def _ended(word: str, ending: str) -> str:
    if word.endswith("y") and ending != "ing" and word[-2:-1] not in "aeiou":
        return word[:-1] + "i" + ending
    return word.removesuffix("e") + ending
