"""Whether two spellings name one product."""

import re
from functools import lru_cache

from rapidfuzz.distance import OSA

from comparand.catalog.folding import fold, name_key
from comparand.catalog.homonyms import common_words, dictionary

_WORD = re.compile(r"[a-z]+|\d+|[^\W_]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_VEILED = re.compile("某([\u3400-\u9fff])")
SMALL_WORDS = ("and", "of", "the", "de", "del", "do", "da", "du", "des", "der", "von", "y", "e", "et", "und")
"""The words that stay in lower case within a name, and give no initial."""
_SHORTEST_CLIPPING = 4


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    """The runs of letters and of digits. Each Chinese character is one."""
    return tuple(_WORD.findall(fold(name).replace("'", "")))


def starts_with(name: str, part: str) -> bool:
    """Whether `part` is the first words of a longer `name`: "Bopbox" of "Bopbox Music" and of "BopboxMusic"."""
    key, words = name_key(part), _words(_HUMP.sub(" ", name) if len(name_key(part)) > 4 else name)
    return len(key) > 1 and any("".join(words[:count]) == key for count in range(1, len(words)))


def ends_with(name: str, part: str) -> bool:
    """Whether `part` is the last words of a longer `name`: "Chat" of "Zenta Chat", "XR" of "ZentaXR"."""
    key, words = name_key(part), _words(_HUMP.sub(" ", name) if part.isupper() else name)
    return len(key) > 1 and any("".join(words[count:]) == key for count in range(1, len(words)))


def loose_key(name: str) -> str:
    """What "Ben & Zoe", "Ben and Zoe's" and "Ben & Zoes" have in common."""
    key = name_key(fold(name).replace(" and ", " "))
    return key.removesuffix("s") if len(key) > _SHORTEST_CLIPPING else key


def leaves_out_words(short: str, name: str) -> bool:
    """Whether `short` is the first and the last word of a longer `name`: "Zenta Music" of "Zenta Play Music"."""
    words = fold(name).split()
    return len(words) > 2 and fold(short).split() == [words[0], words[-1]]


def abbreviates(short: str, name: str) -> bool:
    """Whether `short` is the initials of `name`, or a clipping of its one word ("Insta")."""
    key, words = name_key(short), _words(name)
    clipped = len(words) == 1 and _SHORTEST_CLIPPING <= len(key) < len(words[0]) and words[0].startswith(key)
    return (clipped and key not in dictionary()) or is_initials(short, name)


def veils(veiled: str, name: str) -> bool:
    """Chinese reviewers hide a brand behind 某, "a certain", and one of its characters: 某星 for 星河."""
    match = _VEILED.fullmatch(veiled)
    return bool(match and name != veiled and len(name) <= 4 and match[1] in (name[0], name[-1]))


def is_initials(short: str, name: str) -> bool:
    """As in "POF", "B&J", "OKC", "FB" and "YT Music". Initials that spell a common word ("AM") do not count."""
    key = name_key(fold(short).removesuffix("'s"))
    return key in _initials(name) and key != name_key(name) and key not in common_words()


@lru_cache(maxsize=4096)
def _initials(name: str) -> frozenset[str]:
    first, *rest = _words(name) or ("",)
    humps = _words(_HUMP.sub(" ", name))
    # The first word in two: "You" and "Tube" by its capitals, "face" and "book" by the dictionary.
    cuts = [cut for cut in range(3, len(first) - 2) if _ends_in_word(first, cut)]
    cuts += [len(humps[0])] if humps and len(humps[0]) < len(first) else []
    forms = {first[0] + first[cut] + tail for cut in cuts for tail in ("", "".join(rest))}
    for words in (_words(name), humps, [word for word in humps if word not in SMALL_WORDS]):
        if len(words) > 1 and fold(name).isascii():
            forms.add("".join(word[0] for word in words))
            # A first word of two letters is kept whole.
            forms.add(words[0][: 2 if len(words[0]) == 2 else 1] + "".join(word[0] for word in words[1:]))
    return frozenset(forms)


def _ends_in_word(word: str, cut: int) -> bool:
    head, tail = word[:cut], word[cut:]
    return tail in dictionary() and (len(tail) > 3 or head in common_words())


def is_misspelling(key: str, right: str) -> bool:
    """Whether one name's key is a typo or two from another's. Model numbers that differ are no typo."""
    allowed = 0 if len(right) < 5 else 1 if len(right) < 8 else 2
    alike = key[0] == right[0] and key.isascii() and key.isalpha() and right.isalpha()
    return alike and OSA.distance(key, right, score_cutoff=allowed) <= allowed


def sounds_like(name: str, other: str) -> bool:
    """Whether two names of some length differ only in their vowels and doubled letters: "Tweenly" and "Twinnly"."""
    one, two = (re.sub(r"(.)\1+", r"\1", re.sub("(?<=.)[aeiouy]", "", name_key(each))) for each in (name, other))
    return one == two and len(one) >= 4 and one.isascii() and one.isalpha()
