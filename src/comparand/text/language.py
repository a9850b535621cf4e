"""Which of the two models reads a sentence, and which reviews neither can read."""

import re
from functools import cache
from typing import Any

from comparand.text.markup import without_surrogates

LANGUAGES = ("en", "zh")

_HAN = re.compile("[\u3400-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_LATIN_WORD = re.compile("[A-Za-z]+")
# Frequent in English and not words of the other big Latin-script languages: one is a sign of mixed language.
_ENGLISH = re.compile(
    r"\b(?:the|and|this|that|with|not|but|very|than|you|have|they|it|my|good|better|best|worse|worst|bad)\b", re.I
)
_SHORTEST_TO_GUESS = 80


def language_of(sentence: str) -> str:
    """`zh` where Chinese characters outnumber Latin words ("iPhone 15 Pro Max更好用" too), else `en`."""
    if sentence.isascii():
        return "en"
    han = len(_HAN.findall(sentence))
    return "zh" if han and 2 * han >= len(_LATIN_WORD.findall(sentence)) else "en"


def foreign_language(text: str) -> str | None:
    """The code of the unsupported language that `text` is surely and wholly in, else None.

    Identification is wrong on most very short texts, so those, and any with a trace of English or Chinese, pass.
    """
    if len(text) < _SHORTEST_TO_GUESS or _ENGLISH.search(text) or (_HAN.search(text) and not _KANA.search(text)):
        return None
    if sum(map(str.isalpha, text)) < _SHORTEST_TO_GUESS * 3 // 4:
        return None
    ranked = _identifier().rank(without_surrogates(text[:2000]).lower())
    supported = sum(probability for language, probability in ranked if language in LANGUAGES)
    return str(ranked[0][0]) if supported < 1e-4 else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
