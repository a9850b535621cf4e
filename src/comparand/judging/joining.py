"""Joining a sentence's quintuples to its counterparts: the one place that turns a preference into a winner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from comparand.model.outputs import Decision
from comparand.records import Against, Preference, Preferred, Quintuple, Span


@dataclass(frozen=True, slots=True)
class Counterpart:
    """Something that a sentence names or compares with. `decision` is None for a name that is only mentioned."""

    against: Against
    decision: Decision | None
    rival: str | None = None
    mentions: tuple[Span, ...] = ()
    aspects: tuple[Span, ...] = ()
    """What the verdict rests on in this sentence, with or without a quintuple."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """What becomes one comparison."""

    counterpart: Counterpart | None
    quintuple: Quintuple | None
    preferred: Preferred | None
    confidence: float
    aspect: Span | None = None
    """What the verdict rests on, where there is no quintuple."""


def join(counterparts: Sequence[Counterpart], quintuples: Sequence[Quintuple]) -> Iterator[Evidence]:
    """One item for each counterpart and quintuple about it, or for the counterpart alone if it has none.

    Where none of a counterpart's quintuples has an aspect, each of its `aspects` gives an item.
    A quintuple about no counterpart is kept if it has two sides.
    """
    owners = [_owners(quintuple, counterparts) for quintuple in quintuples]
    for counterpart in counterparts:
        if decision := counterpart.decision:
            own = [quintuple for quintuple, about in zip(quintuples, owners, strict=True) if counterpart in about]
            own = [quintuple for quintuple in own if not _strayed(quintuple, counterpart, quintuples, counterparts)]
            winners = [winner(quintuple, counterpart.mentions) for quintuple in own]
            # The verdict head knows more than a quintuple, except in "better sound but worse battery".
            mixed = {Preferred.CURRENT, Preferred.OTHER} <= set(winners)
            for quintuple, implied in zip(own, winners, strict=True):
                preferred = implied if mixed and implied else decision.preferred
                dissents = decision.preferred not in (preferred, Preferred.NONE)
                yield Evidence(counterpart, quintuple, preferred, decision.confidence / (2 if dissents else 1))
            taken = [span for each in quintuples for span in (each.subject, each.object, each.opinion) if span]
            taken += [each.aspect for each in quintuples if each.aspect] + [*counterpart.mentions]
            stated = mixed or any(each.aspect for each in own)
            free = [] if stated else [aspect for aspect in counterpart.aspects if not _touches(aspect, taken)]
            yield from (Evidence(counterpart, None, decision.preferred, decision.confidence, aspect) for aspect in free)
            if not own and not free:
                yield Evidence(counterpart, None, decision.preferred, decision.confidence)
    for quintuple, about in zip(quintuples, owners, strict=True):
        if not about and has_two_sides(quintuple):
            yield Evidence(None, quintuple, None, quintuple.confidence)


def has_two_sides(quintuple: Quintuple) -> bool:
    """Not so for a superlative, whose object, right after the opinion, is the subject's own class: "best app"."""
    if not (quintuple.subject and quintuple.object):
        return False
    return not (quintuple.opinion and 0 <= quintuple.object.start - quintuple.opinion.end <= 1)


def winner(quintuple: Quintuple, mentions: Sequence[Span]) -> Preferred | None:
    """Who wins by this quintuple, given where the counterpart is named; None if it is on neither side, or both."""
    as_subject, as_object = (_touches(side, mentions) for side in (quintuple.subject, quintuple.object))
    if as_subject == as_object:
        return None
    if quintuple.preference not in (Preference.BETTER, Preference.WORSE):
        return Preferred.NONE
    return Preferred.OTHER if (quintuple.preference is Preference.BETTER) == as_subject else Preferred.CURRENT


def _strayed(
    quintuple: Quintuple, counterpart: Counterpart, quintuples: Sequence[Quintuple], counterparts: Sequence[Counterpart]
) -> bool:
    """Whether its opinion goes against this rival's verdict and bears out another's: "beats A but is slower than B"."""
    implied = winner(quintuple, counterpart.mentions)
    if not counterpart.decision or {implied, counterpart.decision.preferred} != {Preferred.CURRENT, Preferred.OTHER}:
        return False
    twins = [each for each in quintuples if each.opinion == quintuple.opinion]
    others = [each for each in counterparts if each.decision and each.decision.preferred is implied]
    return any(winner(twin, other.mentions) is implied for twin in twins for other in others)


def _owners(quintuple: Quintuple, counterparts: Sequence[Counterpart]) -> list[Counterpart]:
    sides = (quintuple.subject, quintuple.object)
    if named := [each for each in counterparts if any(_touches(side, each.mentions) for side in sides)]:
        return [each for each in named if each.decision]
    compared = [each for each in counterparts if each.decision]
    if unnamed := [each for each in compared if not each.mentions]:
        return unnamed
    # Both sides are stated and neither is a rival: it is about something else, unless a pronoun stands for the rival.
    return compared if len(compared) == 1 or not quintuple.object else []


def _touches(side: Span | None, mentions: Sequence[Span]) -> bool:
    return side is not None and any(side.start < mention.end and mention.start < side.end for mention in mentions)
