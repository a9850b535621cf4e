"""Comparing names regardless of case, accents and width."""

import re
import unicodedata
from functools import lru_cache

_SEPARATORS = re.compile(r"[^\w+#]+|_")


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if 0xD800 <= code <= 0xDFFF:
            folded = "\ufffd"
        elif character.isspace():
            folded = " "
        elif character == "’":
            folded = "'"
        else:
            first, *marks = list(unicodedata.normalize("NFKD", character))
            folded = (first if all(map(unicodedata.combining, marks)) else character).lower()[0]
        self[code] = folded
        return folded


_FOLDS = _Folds()


def fold(text: str) -> str:
    """Lower-case `text` and drop its accents, one character for one, so that offsets still hold."""
    return text.lower() if text.isascii() else text.translate(_FOLDS)


@lru_cache(maxsize=2**14)
def name_key(name: str) -> str:
    """What the spellings "Sound Cloud", "sound-cloud" and "SoundCloud" have in common."""
    return _SEPARATORS.sub("", fold(name))
