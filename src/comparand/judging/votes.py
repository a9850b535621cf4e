"""A review's comparisons to its one vote on each counterpart."""

from collections import defaultdict
from collections.abc import Iterable

from comparand.records import Against, Comparison, Preferred, Reason, Verdict
from comparand.topics.matching import GENERIC

# "I used Y before. This is far better" has a winner: a neutral sentence yields to a decided one.
_NEUTRAL_WEIGHT = 0.4
# Sentences that pull both ways about equally make a mixed review.
_LEAST_MARGIN = 0.1


def votes_of(comparisons: Iterable[Comparison]) -> list[Verdict]:
    """The votes of one review, in the order in which it brings up the counterparts."""
    groups: defaultdict[tuple[Against, str | None], list[Comparison]] = defaultdict(list)
    for line in comparisons:
        if line.against:
            groups[line.against, line.rival].append(line)
    return [_vote(against, lines) for (against, _), lines in groups.items()]


def _vote(against: Against, lines: list[Comparison]) -> Verdict:
    sentences: defaultdict[tuple[str, int], list[Comparison]] = defaultdict(list)
    for line in lines:
        sentences[line.field, line.sentence.start].append(line)
    support: dict[Preferred, list[float]] = {preferred: [] for preferred in Preferred}
    for sentence in sentences.values():
        surest = max(line.confidence for line in sentence)
        winners = {line.preferred or Preferred.NONE for line in sentence if line.confidence == surest}
        support[winners.pop() if len(winners) == 1 else Preferred.NONE].append(surest)

    weights = {preferred: sum(confidences) for preferred, confidences in support.items()}
    weights[Preferred.NONE] *= _NEUTRAL_WEIGHT
    preferred = max(weights, key=weights.__getitem__)
    confidence = max(support[preferred], default=0.0) * weights[preferred] / (sum(weights.values()) or 1)
    sides = weights[Preferred.CURRENT], weights[Preferred.OTHER]
    if all(sides) and abs(sides[0] - sides[1]) < _LEAST_MARGIN:
        preferred = Preferred.NONE
    # Of "came from Y" and "going back to Y", the later one stands.
    switch = next((line.switch for line in reversed(lines) if line.switch), None)
    first = lines[0]
    return Verdict(
        source=first.source,
        row=first.row,
        product=first.product,
        date=first.date,
        rating=first.rating,
        against=against,
        rival=first.rival,
        preferred=preferred,
        switch=switch,
        confidence=round(confidence, 3),
        reasons=reasons_of(lines),
    )


def reasons_of(lines: Iterable[Comparison]) -> tuple[Reason, ...]:
    """The aspect of each line, or else an opinion that may imply a topic ("cheaper", but not "better")."""
    reasons = (
        Reason(line.field, span.text, span.start, span.end)
        for line in lines
        if (span := line.aspect or line.opinion) and (line.aspect or span.text.lower() not in GENERIC)
    )
    return tuple(dict.fromkeys(reasons))
