"""The word vectors that ship with the package, made by `recipes/word_vectors.py`."""

import re
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

_PIECE = re.compile(r"[\u3400-\u9fff]+|[^\W_\u2e80-\ud7ff]+(?:'[a-z]+)?")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|e?s|ed|ness)$")
_LONGEST_CHINESE_WORD = 4


class WordVectors:
    """One language's table. Its words are in lower case, the most used in reviews first."""

    def __init__(self, language: str) -> None:
        with (files("comparand") / "models" / "words" / f"{language}.npz").open("rb") as file, np.load(file) as table:
            self.ranks = {word: rank for rank, word in enumerate(table["words"].tobytes().decode().split("\n"))}
            self._rows: NDArray[np.int8] = table["vectors"]

    def known_form(self, word: str) -> str:
        """The word itself or, where the table lacks it, a form without its English ending that it has."""
        stem = _ENDING.sub("", word)
        return next((form for form in (word, stem + "e", stem, stem + "s") if form in self.ranks), word)

    def of(self, words: list[str]) -> Vectors:
        """A unit vector for each word; zeros for one that the table lacks."""
        rows = np.zeros((len(words), self._rows.shape[1]), np.float32)
        for place, word in enumerate(words):
            if word in self.ranks:
                rows[place] = self._rows[self.ranks[word]]
        return unit(rows)


@cache
def word_vectors(language: str) -> WordVectors:
    return WordVectors(language)


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def language_of_word(word: str) -> str:
    return "zh" if any("\u3400" <= character <= "\u9fff" for character in word) else "en"


def split_words(text: str) -> list[tuple[int, int]]:
    """The `(start, end)` of each word of folded text. Chinese is cut into the table's words, the longest first."""
    words = []
    for piece in _PIECE.finditer(text):
        start, end = piece.span()
        if language_of_word(text[start]) == "en":
            words.append((start, end))
            continue
        known = word_vectors("zh").ranks
        while start < end:
            stops = range(min(start + _LONGEST_CHINESE_WORD, end), start + 1, -1)
            stop = next((stop for stop in stops if text[start:stop] in known), start + 1)
            words.append((start, stop))
            start = stop
    return words
