"""How well a column's name fits each role."""

import re
from dataclasses import dataclass

from comparand.reading.vocabulary import words_of

STRONG = 7
"""A score from which a name alone is good evidence."""


@dataclass(frozen=True, slots=True)
class _Role:
    heads: dict[str, int]
    """A name needs one of these words, and scores as the best of them."""
    harmless: set[str]
    barred: set[str]
    cost: int = 3
    """What any other word takes off the score."""


def _set(words: str) -> set[str]:
    return set(words.split())


_NEVER = _set("reply personal link count device")
_NEVER_WORDING = _NEVER | _set("id name date time version kind aside language code stars score")
_SUBJECTS = _set("product app business place brand company model item")
_REVIEW = _set("review comment feedback appraisal")

_ROLES = {
    "pros": _Role({"pros": 10}, _REVIEW | _set("text content"), _NEVER_WORDING | {"cons"}, cost=1),
    "cons": _Role({"cons": 10}, _REVIEW | _set("text content pros"), _NEVER_WORDING, cost=1),
    "text": _Role(
        {"text": 10, "body": 10, "content": 10, "review": 9, "comment": 9, "feedback": 8, "sentence": 8}
        | {"appraisal": 8, "message": 6, "description": 5},
        _set("person overall"),
        _NEVER_WORDING | _set("title headline summary rating"),
    ),
    "title": _Role(
        {"title": 10, "headline": 10, "summary": 8},
        _REVIEW | {"text"},
        _NEVER_WORDING | _SUBJECTS | {"person"},
        cost=10,
    ),
    "date": _Role(
        {"date": 10, "published": 10, "created": 9, "time": 9, "at": 8, "updated": 8, "edited": 8},
        _REVIEW | _set("person sentence message"),
        _NEVER | _set("elsewhen answer version id reference product app"),
    ),
    "rating": _Role(
        {"rating": 10, "stars": 10, "score": 9, "overall": 8, "note": 8, "appraisal": 8},
        _REVIEW | _set("person out"),
        _NEVER | _set("id date time kind pros"),
    ),
    "version": _Role({"version": 10}, _REVIEW | _set("app name created product string"), _NEVER),
    "id": _Role({"id": 8}, _REVIEW, _NEVER, cost=10),
    "product": _Role(
        {"product": 10, "app": 10, "business": 8, "place": 8, "item": 7, "brand": 7, "company": 6, "model": 5},
        _set("name title review unit display"),
        _NEVER,
        cost=10,
    ),
    "language": _Role({"language": 10}, _REVIEW | _set("person code text content name detected"), _NEVER, cost=10),
}
ROLES = tuple(_ROLES)
"""In the order in which they choose their columns."""

# Whole names, in letters alone, whose words mean something else in other names.
_IDIOMS = {
    "product": "(track|reference|store|location|listing)name|article",
    "rating": "(num|numberof|anzahl|anzahlder)(stars|sterne)",
    "pros": "(the)?good|best|gut|afavor|lomejor|lesplus",
    "cons": "(the)?bad|worst|schlecht|lopeor|lesmoins",
}
_REQUEST = re.compile(r"[?？]$|^(?=(?:\S+ ){3}).*\b(?:please|tell|describe|bitte|por favor|veuillez)\b", re.I)


def name_score(role: str, name: str) -> int:
    """About 10 for the role's usual names, less for a looser fit, and 0 for none."""
    words = words_of(name)
    if role in _IDIOMS and re.fullmatch(_IDIOMS[role], re.sub(r"[\W_]", "", name.lower())):
        return STRONG
    rule = _ROLES[role]
    heads = [rule.heads[word] for word in words if word in rule.heads]
    if not heads or not rule.barred.isdisjoint(words) or (role != "product" and _is_about_something_else(name)):
        return 0
    others = sum(word not in rule.heads and word not in rule.harmless for word in words)
    of_the_review = len(set(words)) > 1 and not _REVIEW.isdisjoint(words)
    # `created` is often when a service stored the review, and `updated` when it last looked at it.
    doubt = 2 * ("updated" in words or "edited" in words) + (role == "date" and "created" in words and max(heads) == 10)
    return max(0, max(heads) + of_the_review - rule.cost * others - doubt)


def is_column_name(name: str, role: str | None = None) -> bool:
    """Whether a cell is, word for word, a name for the role or for any role."""
    words = words_of(name)
    if not words or re.search(r"[!。！,，]|\.$|^\d", name):
        return False
    rules = [_ROLES[role]] if role else _ROLES.values()
    return any(
        not rule.heads.keys().isdisjoint(words) and all(word in rule.heads or word in rule.harmless for word in words)
        for rule in rules
    )


def is_reply(name: str) -> bool:
    return "reply" in words_of(name)


def is_question(name: str) -> bool:
    """Whether a name is a survey's question or request, such as "Please describe your experience"."""
    return len(name) < 500 and _REQUEST.search(name) is not None


def is_bare_name(name: str) -> bool:
    """Whether a name such as `title` does not say whose it is."""
    return words_of(name) in (("title",), ("name",), ("display", "name"))


def is_rendering(name: str) -> bool:
    """Whether a name is of a text in one of several languages: `textTranslated`, `originalText`, `description.en`."""
    return "translation" in words_of(name) or re.search("original|原文", name, re.IGNORECASE) is not None


def may_hold(role: str, name: str) -> bool:
    """Whether nothing in a name speaks against choosing its column for its content alone."""
    barred = _ROLES[role].barred | _SUBJECTS | {"person"}
    # A survey's question may say anything, and `data` is a date only in Portuguese.
    return is_question(name) or name.lower() == "data" or barred.isdisjoint(words_of(name))


def _is_about_something_else(name: str) -> bool:
    """Whether the name is of a field of the author or the product: `author.text`, `user_created`."""
    words = set(words_of(name))
    *parents, _ = re.split(r"[./]", name)
    if words == {"person", "created"} or any(words_of(parent) == ("person",) for parent in parents):
        return True
    if "company" in words and not words.isdisjoint(("comment", "message")):
        return True
    return "description" in words and "review" not in words and not words.isdisjoint(_SUBJECTS | {"person"})
