"""The features that the two CRF baselines see at each word."""

from collections.abc import Container
from itertools import combinations

from spacy.tokens import Doc

from comparand.lab.papers.multistage.rules import is_keyword

_REACH = 3


def word_features(doc: Doc) -> list[list[str]]:
    """CSR-CRF: the words within a window."""
    return _windows([[f"word={token.lower_}"] for token in doc])


def joint_features(doc: Doc, keywords: Container[str]) -> list[list[str]]:
    """Joint CRF: five kinds of feature within a window, and their crosses.

    A dependency parse has no constituents, so a word's relation and its head's tag stand in for its parent.
    """
    marked = [token.i for token in doc if is_keyword(token, keywords)]
    kinds = []
    for token in doc:
        nearest = min(marked, key=lambda at: abs(at - token.i), default=None)
        position = "none" if nearest is None else max(-_REACH, min(_REACH, token.i - nearest))
        parent = f"{token.dep_}/{token.head.tag_}"
        named = {"word": token.lower_, "tag": token.tag_, "key": token.i in marked, "at": position, "parent": parent}
        kinds.append([f"{name}={value}" for name, value in named.items()])
    return [
        [*window, *(f"{one}&{other}" for one, other in combinations(own, 2))]
        for own, window in zip(kinds, _windows(kinds), strict=True)
    ]


def _windows(own: list[list[str]]) -> list[list[str]]:
    shifts = range(-_REACH, _REACH + 1)
    return [
        [f"{by}:{value}" for by in shifts for value in (own[at + by] if 0 <= at + by < len(own) else ["edge"])]
        for at in range(len(own))
    ]
