"""Telling a name from the ordinary word that is spelt the same: Target from "the target time", X from "10x"."""

import gzip
import re
from functools import cache
from importlib.resources import files


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_INDEFINITE = _set("a an no any each every another")
_DETERMINERS = _INDEFINITE | _set("the my your our their his her its")
_PREPOSITIONS = _set("at on in with from for by of to into about like as via")
_CONJUNCTIONS = _set("and or but so because since while when if that though although whereas now then even")
_AUXILIARIES = _set(
    "is was are were has had have does did do can could will would should "
    "isn't wasn't hasn't doesn't didn't can't won't"
)
_ADVERBS = _set("instead again too anymore any anyway all always never still just also way much far better worse")
_PRONOUNS = _set("i it you we they this which who")
_FUNCTION_WORDS = _DETERMINERS | _PREPOSITIONS | _CONJUNCTIONS | _AUXILIARIES | _ADVERBS | _PRONOUNS | {"than", "over"}
_PRODUCT_NOUNS = _set("app apps one ones store stores brand version model product products website user users")
# What people do with products: compare, choose and change them.
_CUE = re.compile(
    r"\b(?:than|then|vs\.?|versus|unlike|over|beats|prefer\w*|recommend\w*|us(?:e|ed|ing)|tr(?:y|ied|ying)"
    r"|get|got|buy|bought|download\w*|(?:un)?install\w*|cancel\w*|le(?:ft|aving)|lov(?:e|ed)|hate|miss|cho+se"
    r"|instead of|(?:compar|switch|mov|chang|stick|stay|similar|superior|inferior|back|go|went|came)\w*(?: \w+)?"
    r" (?:to|with|from)) (?:(?:the|my|an?) )?(?:old )?$"
)
_WORD_BEFORE = re.compile(r"([^\W\d_][\w']*) $")
_WORD_AFTER = re.compile(r" ([^\W\d_][\w']*)")
# Another product's model name, which the match would continue: "Nova 15 Pro " before "Max".
_MODEL_NAME = re.compile(r"[A-Z][A-Za-z]* ?\d{1,2} (?:[A-Z][a-z]+ )*$")
_NAME_MID_SENTENCE = re.compile(r"(?:[a-z] [A-Z]|[a-z][A-Z])[a-z]+ $")
_QUANTITY_BEFORE, _QUANTITY_AFTER = re.compile(r"\d ?$"), re.compile(r" ?\d|-\w")
_CONTEXT = 40
_WORD = re.compile(r"[^\W\d_]{2,}")
# German capitalises every noun, so a capital after one of its determiners does not mark a name.
GERMAN_DETERMINER = (
    r"\b(?:[Dd](?:e[rmns]|ie|as)|(?:[Ee]in|[Kk]ein|[Mm]ein|[Uu]nser|[Dd]ies|[Jj]ed|[Ii]hr)(?:e[rmns]?)?|[Ii]m|zu[mr]|[Bb]eim|vom)"
    r" (?:[a-zäöüß]+e[rmns]? )?"
)
_AFTER_GERMAN_DETERMINER = re.compile(f"{GERMAN_DETERMINER}$")


@cache
def common_words() -> frozenset[str]:
    """The 13,000 or so commonest English words, without proper nouns."""
    return _read("common")


@cache
def dictionary() -> frozenset[str]:
    """The 50,000 or so words of a small English dictionary, without proper nouns."""
    return common_words() | _read("uncommon")


def is_everyday(name: str) -> bool:
    """Whether a name is made of common words alone."""
    return all(word.removesuffix("'s") in common_words() for word in name.lower().split())


def is_english_around(text: str, start: int, end: int) -> bool:
    """Whether the dictionary has most of the nearest words, so that it can tell which are ordinary."""
    before, after = _WORD.findall(text, max(start - _CONTEXT, 0), start), _WORD.findall(text, end, end + _CONTEXT)
    words = [word.lower() for word in (*before[-4:], *after[:4]) if word < "\u2e80"]
    return sum(word not in dictionary() for word in words) <= max(len(words) / 2, 1)


def is_written_as_word(text: str, start: int, end: int) -> bool:
    """Whether it is in lower case or is a German noun: all that shows an ordinary word where there is no dictionary."""
    return text[start:end].islower() or bool(_AFTER_GERMAN_DETERMINER.search(text, max(start - _CONTEXT, 0), start))


def _read(name: str) -> frozenset[str]:
    return _set(gzip.decompress((files(__package__) / "english" / f"{name}.txt.gz").read_bytes()).decode())


def is_homonym(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]`, which spells a name, is used as an ordinary word or is part of another name."""
    written = text[start:end]
    letter = len(written) == 1 and written.isascii()
    if not letter and written.lower() not in dictionary():
        return False
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    if letter and (
        _QUANTITY_BEFORE.search(before) or _QUANTITY_AFTER.match(after) or _NAME_MID_SENTENCE.search(before)
    ):
        return True
    if not written.islower():
        return bool(_MODEL_NAME.search(before))
    before, after = (side.lower().replace("’", "'") for side in (before, after))
    return _reads_as_word(before, after, common=letter or written in common_words())


def _reads_as_word(before: str, after: str, *, common: bool) -> bool:
    """Decide by the neighbours. In doubt a `common` word is a word, and any other is a name."""
    previous = match[1] if (match := _WORD_BEFORE.search(before)) else ""
    following = match[1] if (match := _WORD_AFTER.match(after)) else ""
    # A neighbour that is not English is another language, or more of the name.
    foreign = any(
        word and word.removesuffix("'s") not in dictionary() and word != "i" for word in (previous, following)
    )
    if foreign or following in _PRODUCT_NOUNS or after.startswith("'s"):
        return False
    cued = bool(_CUE.search(before))
    modifies = bool(following) and following not in _FUNCTION_WORDS
    if previous in _DETERMINERS:
        if modifies:
            return not (cued and previous == "my")
        return not cued and (common or previous in _INDEFINITE)
    if cued or not common or following in _AUXILIARIES:
        return False
    if not previous or previous in _CONJUNCTIONS:
        # The subject of a verb: "target wins".
        return modifies and not following.endswith(("s", "ed"))
    return modifies or previous == "to" or previous not in _PREPOSITIONS
