"""The words of a reason, and which of them say what it is about."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from comparand.catalog.folding import fold
from comparand.text.language import HAN_SCRIPT, LATIN_SCRIPT
from comparand.topics.matching import GENERIC, VAGUE

# An elided article ("l'écran") is passed over, whereas an English ending ("doesn't") stays with its word.
_PIECE = re.compile(
    r"(?P<han>[\u3400-\u9fff]+)|(?:(?:[cdjlmnst]|qu)['’])?(?P<word>[^\W_\u2e80-\ud7ff]+(?:['’][a-z]+)?)"
)
_LOOSE_END = re.compile(r"(?:\s+(?:an?|the|and|or|but|my|your|their|its|is|are|of|with))+$")
# In a language with no list of filler, no word as short as an article or a preposition names a topic.
_SHORTEST_UNLISTED = 4


def split_words(text: str) -> Iterator[tuple[int, int]]:
    """The `(start, end)` of each word of text in lower case."""
    for piece in _PIECE.finditer(text):
        if piece["word"]:
            yield piece.span("word")
        else:
            # Importing it loads its dictionary, 30 MB that a run with no Chinese does without.
            import rjieba

            yield from ((piece.start() + a, piece.start() + b) for _, a, b in rjieba.tokenize(piece["han"]))


def telling_words(text: str, language: str) -> list[str]:
    """The words of `text`, which is in lower case, that could name a topic."""
    words = (text[start:end] for start, end in split_words(text))
    return [word for word in words if not is_filler(word, language) and word not in VAGUE]


def without_loose_end(text: str, language: str) -> str:
    """An English phrase without the article or conjunction at which it was cut off: "dries my", "slow and"."""
    return _LOOSE_END.sub("", text) if language == LATIN_SCRIPT else text


def says_nothing(text: str, language: str) -> bool:
    """Whether `text` is only function words and numbers: "not too", "won't", "45"."""
    lists, folded = _filler(), fold(text)
    listed = lists[LATIN_SCRIPT] | lists[HAN_SCRIPT] | lists.get(language, frozenset())
    words = (folded[start:end] for start, end in split_words(folded))
    return all(word.partition("'")[0] in listed or word.endswith("n't") or word.isdigit() for word in words)


def is_filler(word: str, language: str) -> bool:
    lists, folded = _filler(), fold(word)
    if any(folded in listed for listed in (GENERIC, lists[LATIN_SCRIPT], lists[HAN_SCRIPT], lists.get(language, ()))):
        return True
    # The segmenter may leave an adverb on its adjective: "太低".
    if word[0] in lists[HAN_SCRIPT] and word[1:] in GENERIC:
        return True
    shortest = 2 if language in lists else _SHORTEST_UNLISTED
    return word.isdigit() or "'" in folded or (folded.isascii() and len(word) < shortest)


@cache
def _filler() -> dict[str, frozenset[str]]:
    lists = tomllib.loads((files("comparand.topics") / "filler.toml").read_text(encoding="utf-8"))
    return {language: frozenset(words.split()) for language, words in lists.items()}
