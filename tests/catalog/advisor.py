"""A stand-in for the model and the judge that goes by capitals and a few comparing words."""

import re

from comparand.catalog.homonyms import dictionary
from comparand.catalog.sample import TaggedName, tokens_in
from comparand.records import Against, Review

COMPARES = re.compile(r"\b(?:than|prefer|que|qu|als)\b|比")


class Advisor:
    languages = ("en", "zh")
    words = frozenset()

    def __init__(self, names=(), merely_mentioned=(), own_models=()):
        """It tags each capitalised word that no dictionary has, and `names`. It knows `own_models` by name."""
        self.own_models, self.read = own_models, {}
        self.pattern = re.compile("|".join([*map(re.escape, names), r"\b[A-ZÉ][\w&]+"]))
        self.known, self.merely_mentioned, self.tokens = set(names), set(merely_mentioned), 0

    def gate_chances(self, sentences, language):
        return [0.9 if COMPARES.search(sentence) else 0.1 for sentence in sentences]

    def names(self, sentences, language):
        self.read |= dict.fromkeys(sentences, language)
        self.tokens += sum(map(tokens_in, sentences))
        return [list(self._names(sentence)) for sentence in sentences]

    def _names(self, sentence):
        for name in self.pattern.findall(sentence):
            if name in self.known or name.lower() not in dictionary():
                product = name not in self.merely_mentioned
                compared = bool(COMPARES.search(sentence))
                yield TaggedName(name, product and not compared, product and compared)

    def counterparts(self, questions):
        self.tokens += sum(tokens_in(question.text) for _, question in questions)
        return [self._counterparts(question) if COMPARES.search(question.text) else () for _, question in questions]

    def _counterparts(self, question):
        if question.asks_about_rival:
            return [Against.RIVAL]
        return [Against.EARLIER] * any(name in question.text for name in self.own_models)


def reviews(*batches, **fields):
    """Reviews from pairs of a count and a text."""
    texts = [text for count, text in batches for _ in range(count)]
    return [Review(text=text, row=row, **fields) for row, text in enumerate(texts, 1)]
