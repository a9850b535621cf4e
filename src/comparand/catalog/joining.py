"""Which names belong together, by how reviewers write them side by side."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise

from comparand.catalog.candidates import Candidate
from comparand.catalog.grouping import Group
from comparand.catalog.sample import Sample
from comparand.catalog.spellings import (
    abbreviates,
    ends_with,
    is_initials,
    leaves_out_words,
    sounds_like,
    starts_with,
    veils,
)

# A name is a maker's model if it follows the maker's name in this share of its mentions, and at least twice.
_LEAST_SHARE_AFTER_MAKER = 0.1
# A rarer pairing still says something, but needs other evidence.
_LEAST_SHARE_PAIRED = 0.03
# "Zenta (Zip)" and "Zenta (now Zip)".
_BRACKET = re.compile(r" ?[(（](?:[a-z]+ )?")
_LONGEST_GAP = 12


class Pairings:
    """How often each name stands right after each other one, or in brackets after it."""

    def __init__(self, sample: Sample, candidates: Sequence[Candidate]) -> None:
        self._before: defaultdict[Candidate, Counter[Candidate]] = defaultdict(Counter)
        self._glossed = Counter[frozenset[Candidate]]()
        mentions = sorted(((place, each) for each in candidates for place in each.places), key=lambda pair: pair[0])
        for (first, one), (second, other) in pairwise(mentions):
            if first.review == second.review and one is not other and 0 <= second.start - first.end <= _LONGEST_GAP:
                text = sample.reviews[first.review].text
                gap = text[first.end : second.start]
                if gap in ("", " ", "'s ", "’s "):
                    self._before[other][one] += 1
                elif _BRACKET.fullmatch(gap) and text.startswith((")", "）"), second.end):
                    self._glossed[frozenset((one, other))] += 1
        by_key = {each.key: each for each in candidates}
        for longer in candidates:
            for cut in range(1, len(longer.key)):
                maker, model = by_key.get(longer.key[:cut]), by_key.get(longer.key[cut:])
                if maker and model and maker is not model and ends_with(longer.name, model.name):
                    self._before[model][maker] += len(longer.places)

    def follows(self, name: Candidate, other: Candidate, share: float = _LEAST_SHARE_PAIRED) -> bool:
        """Whether `name` follows `other` as a model its maker. Two brands in a list come in either order."""
        count = self._before[name][other]
        return count >= max(2, share * len(name.places)) and count > 4 * self._before[other][name]

    def makers(self) -> dict[Candidate, Candidate]:
        """The maker of each name that often follows one other name, as in "Zenta Zip"."""
        return {
            each: maker
            for each, before in list(self._before.items())
            for maker, count in before.most_common(1)
            if not maker.common_noun
            and self.follows(each, maker, _LEAST_SHARE_AFTER_MAKER)
            and 3 * count >= 2 * before.total()
        }

    def glosses(self, name: Candidate, other: Candidate) -> bool:
        """Whether reviewers explain the rarer `name` by putting one of the two in brackets."""
        return self._glossed[frozenset((name, other))] >= max(2, _LEAST_SHARE_PAIRED * len(name.places))


def join_rivals(groups: Iterable[Group], pairings: Pairings, fixed: Container[Group]) -> list[Group]:
    """Move each rival that is a form or a model of another into that one's group. Those in `fixed` never move."""
    by_name = {group.members[0]: group for group in groups}
    names = sorted(by_name, key=lambda each: (-len(each.places), each.name))
    makers = pairings.makers()
    parent: dict[Candidate, Candidate] = {}

    def root(each: Candidate) -> Candidate:
        while each in parent:
            each = parent[each]
        return each

    for rank, each in enumerate(names):
        longer = [other for other in names if ends_with(other.name, each.name)]
        related = [other for other in names if _is_form(each, other)]
        related += [other for other in names[:rank] if pairings.glosses(each, other)]
        related += [makers[each]] if makers.get(each) in by_name else longer if len(longer) == 1 else []
        veiled = [o for o in names if any(veils(each.name, member.name) for member in by_name[o].members)]
        related += veiled if len(veiled) == 1 else []
        if maker := makers.get(each):
            # The maker's own name may be too seldom compared to be a rival, as that of a phone is.
            related += [
                o for o in names if o is not each and (makers.get(o) is maker or starts_with(o.name, maker.name))
            ]
        if related and root(related[0]) is not each and by_name[each] not in fixed:
            parent[each] = related[0]
    for each in parent:
        by_name[root(each)].members.append(each)
    return [by_name[each] for each in names if each not in parent]


def _is_form(name: Candidate, other: Candidate) -> bool:
    # Two brands may open with the same noun: "Banco Zenta" and "Banco Wavora".
    if name.common_noun or other.common_noun:
        return is_initials(name.name, other.name)
    if starts_with(name.name, other.name) or abbreviates(name.name, other.name):
        return True
    rare = len(other.places) >= 10 * len(name.places)
    return leaves_out_words(name.name, other.name) or (rare and sounds_like(name.name, other.name))
