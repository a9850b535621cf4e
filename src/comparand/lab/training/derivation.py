"""Questions made from other labels, which teach what few reviews show: the verdict turns on who stands where."""

from collections.abc import Iterator, Sequence
from random import Random

from comparand.corpora.examples import Example, VerdictLabel
from comparand.lab.training.augmentation import alone
from comparand.lab.training.targets import Verdicts
from comparand.records import Against, Preference, Preferred, Span
from comparand.text.language import language_of
from comparand.text.masking import Entity, Question

Asked = tuple[Question, Verdicts]

_LONGEST_CLAUSE = {"en": 70, "zh": 26}
_AGREEING = {"en": [", and ", " and ", ", ", "; ", " ", ", also "], "zh": ["，", "，而且", "，也", " ", "；"]}
_CONTRASTING = {
    "en": [", but ", " but ", ", ", "; ", ", while ", ", though ", ", yet ", ", however ", " and "],
    "zh": ["，但", "，但是", "，不过", "，", "，可是", "；"],
}
_STOPS = " .!?。！？,，"


def from_quintuples(example: Example, random: Random) -> Iterator[Asked]:
    """Mask a quintuple's two sides, once each way round: its preference then says who wins."""
    quintuples = example.quintuples or ()
    if not quintuples or example.rivals:
        return
    chosen = random.choice(quintuples)
    sides = chosen.subject, chosen.object
    # Two-sided only, with one outcome, and not a superlative, whose object is the class that holds its subject.
    outcomes = {each.preference for each in quintuples if {each.subject, each.object} & {*sides} - {None}}
    if not (chosen.subject and chosen.object and chosen.opinion) or len(outcomes) > 1:
        return
    if not _apart(chosen.subject, chosen.object) or 0 <= chosen.object.start - chosen.opinion.end <= 1:
        return
    wins = {
        Preference.BETTER: (Preferred.CURRENT, Preferred.OTHER),
        Preference.WORSE: (Preferred.OTHER, Preferred.CURRENT),
    }
    ways = (Entity.CURRENT, Entity.ASKED), (Entity.ASKED, Entity.CURRENT)
    for entities, preferred in zip(ways, wins.get(chosen.preference, (Preferred.NONE,) * 2), strict=True):
        masks = sorted((side.start, side.end, entity) for side, entity in zip(sides, entities, strict=True) if side)
        yield alone(Question(example.text, example.sentence, tuple(masks))), {Against.RIVAL: VerdictLabel(preferred)}


def _apart(one: Span, other: Span) -> bool:
    return one.end <= other.start or other.end <= one.start


def clauses(asked: Sequence[Asked]) -> dict[str, list[Asked]]:
    """By script, the short sentences about one rival alone, without their neighbours."""
    pools: dict[str, list[Asked]] = {}
    for question, verdicts in asked:
        clause = alone(question)
        script = language_of(clause.text)
        plain = "_entity>" not in clause.text and all(entity is not Entity.THIRD for _, _, entity in clause.masks)
        if Against.RIVAL in verdicts and plain and len(clause.text) <= _LONGEST_CLAUSE[script]:
            pools.setdefault(script, []).append((clause, {Against.RIVAL: verdicts[Against.RIVAL]}))
    return pools


def joined(pool: Sequence[Asked], language: str, random: Random) -> Iterator[Asked]:
    """Two clauses as one sentence about two rivals, asked about each in turn. Most pairs have different outcomes."""

    def outcome(asked: Asked) -> Preferred | None:
        return asked[1][Against.RIVAL].preferred

    first = random.choice(pool)
    second = next(
        (each for each in random.choices(pool, k=3) if outcome(each) is not outcome(first)), random.choice(pool)
    )
    kept = max([len(first[0].text.rstrip(_STOPS)), *(end for _, end, _ in first[0].masks)])
    links = _AGREEING if outcome(first) is outcome(second) else _CONTRASTING
    head = first[0].text[:kept] + random.choice(links[language])
    text = head + second[0].text
    parts = [first[0].masks, tuple((start + len(head), end + len(head), each) for start, end, each in second[0].masks)]
    for index, (_, verdicts) in enumerate((first, second)):
        masks = tuple(
            (start, end, Entity.THIRD if entity is Entity.ASKED and part != index else entity)
            for part in (0, 1)
            for start, end, entity in parts[part]
        )
        yield Question(text, (0, len(text)), masks), verdicts
