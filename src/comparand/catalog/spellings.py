"""Whether two spellings name one product."""

import re
from functools import lru_cache

from rapidfuzz.distance import OSA

from comparand.catalog.folding import fold, name_key

_WORD = re.compile(r"[a-z]+|\d+|[^\W_]")


def same_product(name: str, other: str, rare: bool) -> bool:
    """Whether `other` is `name` shortened ("YouTube", "YT Music"), lengthened ("Bose QC35") or misspelt.

    Only a spelling that is `rare` beside `name` can be a misspelling: two common ones are two products.
    """
    (key, stems, initials), (other_key, other_stems, _) = _forms(name), _forms(other)
    if other_key in stems or key in other_stems or initials in other_stems or other_key == f"{key}s":
        return True
    allowed = 0 if len(key) < 5 or not rare else 1 if len(key) < 8 else 2
    return key[0] == other_key[0] and OSA.distance(key, other_key, score_cutoff=allowed) <= allowed


@lru_cache(maxsize=4096)
def _forms(name: str) -> tuple[str, frozenset[str], str]:
    """The name's key, the keys of its first words, and the initials within its first word ("yt" of "YouTube")."""
    words = _WORD.findall(fold(name))
    stems = {"".join(words[:count]) for count in range(1, len(words) + 1)}
    initials = "".join(re.findall("[A-Z](?=[a-z])", name.partition(" ")[0])).lower()
    return name_key(name), frozenset(stem for stem in stems if len(stem) > 1), initials
