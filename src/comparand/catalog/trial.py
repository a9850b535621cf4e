"""Asking the tagger and the judge about a sample of each candidate's reviews, until the answer is clear."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from comparand.catalog.sample import Place, Sample, TaggedName, tokens_in
from comparand.records import Against
from comparand.text.masking import Entity, Question

# For the judge and the tagger together.
_TOKENS = 26_000
_REVIEWS_A_ROUND, _MOST_REVIEWS = 6, 120
_TRIALS_A_ROUND = 8
# The judge costs four times as much as the tagger, so it checks only this many of a name's comparisons.
_MOST_JUDGED = 8
# A host device or a shop scores up to about this, from the model's mistakes. A rival must score clearly more.
_NOISE = 0.1
# In standard errors. Dozens of names are tried, so a smaller margin lets one through by chance in most files.
_MARGIN = 2.5
# This is enough however few reviews there are.
_CLEAR = 0.6
# The leaders' order decides the report's headline, so they are sampled until it is clear.
_LEADERS = 6
# The intervals are one-sided at 90%, and take this for the standard deviation of one review's score.
_Z, _DEVIATION = 1.28, 0.5


class RivalJudge(Protocol):
    """What discovery needs from the judge."""

    def counterparts(self, questions: Sequence[tuple[str, Question]]) -> Sequence[Collection[Against]]:
        """What each passage, given with its language, compares the reviewed product with."""


class Use(Enum):
    """How the tagger reads one mention."""

    COMPARED = auto()
    MENTIONED = auto()
    OWN = auto()
    NO_NAME = auto()
    UNREAD = auto()
    """The review's language is not taught, so the analysis will skip it."""

    @classmethod
    def of(cls, tags: Sequence[TaggedName]) -> "Use":
        if any(tag.compared for tag in tags):
            return cls.COMPARED
        return cls.OWN if any(tag.own for tag in tags) else cls.MENTIONED if tags else cls.NO_NAME


@dataclass(eq=False)
class Trial:
    """One name's reviews, one mention in each, and the answers so far. Any first few of `places` are a fair sample.

    Attributes:
        suspicion: How much more it must score, because of signs that it is a reviewed product's own variety.
        uses: The tagger's answers for the first of `places`.
        confirmed: For some that the tagger reads as compared, whether the judge agrees when the name is masked.
        earlier: How many of those the judge, when it sees the name, takes for the product's own other model.
    """

    places: list[Place]
    reviews: int
    suspicion: float = 0.0
    uses: list[Use] = field(default_factory=list)
    confirmed: dict[Place, bool] = field(default_factory=dict)
    earlier: int = 0

    @property
    def share(self) -> float:
        """The share of its reviews that compare with it."""
        agreement = sum(self.confirmed.values()) / len(self.confirmed) if self.confirmed else 1
        return agreement * self.uses.count(Use.COMPARED) / max(len(self.uses), 1)

    @property
    def estimate(self) -> float:
        """The number of its reviews that compare with it."""
        return self.share * self.reviews

    @property
    def bar(self) -> float:
        """The score that makes it a rival."""
        return self.bar_after(len(self.uses))

    def bar_after(self, reviews: int) -> float:
        """It falls toward the noise as more reviews are read."""
        return self.suspicion + min(_NOISE + _MARGIN * _DEVIATION / math.sqrt(max(reviews, 1)), _CLEAR)

    @property
    def tagger_score(self) -> float:
        """The share of mentions that compare, less half of those that mean the product itself or are no name."""
        uses = Counter(self.uses)
        return (uses[Use.COMPARED] - (uses[Use.OWN] + uses[Use.NO_NAME]) / 2) / max(len(self.uses), 1)

    @property
    def score(self) -> float:
        """`tagger_score`, less the comparisons that the judge denies or takes to be with the product's own model."""
        denied = sum(not each for each in self.confirmed.values()) + self.earlier
        compared = self.uses.count(Use.COMPARED) / max(len(self.uses), 1)
        return self.tagger_score - compared * denied / max(len(self.confirmed), _MOST_JUDGED // 2)

    @property
    def passed(self) -> bool:
        return self.score >= self.bar

    @property
    def is_no_name(self) -> bool:
        return len(self.uses) >= _REVIEWS_A_ROUND and 2 * self.uses.count(Use.NO_NAME) > len(self.uses)

    @property
    def error(self) -> float:
        """How far `share` and `score` may be off. It falls to zero as the answers come to cover all the reviews."""
        count = len(self.uses)
        return _Z * _DEVIATION * math.sqrt((1 - count / self.reviews) / count) if count else 1.0

    def answers(self) -> list[tuple[Place, bool]]:
        """Whether each review that was read compares with it."""
        read = zip(self.places, self.uses, strict=False)
        return [(place, self.confirmed.get(place, use is Use.COMPARED)) for place, use in read]


def trial_of(sample: Sample, places: Sequence[Place]) -> tuple[Trial, float]:
    """A trial of the reviews with these mentions, and the number that the gate expects to compare."""
    reviews = list(dict.fromkeys(place.review for place in places))
    gated = set(reviews[:_MOST_REVIEWS])
    some = [place for place in places if place.review in gated]
    best: dict[int, tuple[float, Place]] = {}
    for chance, place in zip(sample.chances([sample.snippet(place) for place in some]), some, strict=True):
        best[place.review] = max(best.get(place.review, (chance, place)), (chance, place))
    ranked = sorted(best.values(), reverse=True)
    # Steps of the golden ratio through the gate's ranking: a stratified sample, wherever it stops.
    order = sorted(range(len(ranked)), key=lambda step: (0.3 + step * 0.6180339887) % 1)
    spread = [place for _, (_, place) in sorted(zip(order, ranked, strict=True))]
    expected = len(reviews) * sum(chance for chance, _ in ranked) / max(len(ranked), 1)
    return Trial(spread, len(reviews)), expected


def hold(
    sample: Sample, judge: RivalJudge, trials: Sequence[Trial], own: Mapping[int, Sequence[Place]], least: int
) -> None:
    """Fill in the answers of `trials`, which come most promising first, within a fixed number of tokens.

    `own` has each review's mentions of its own product, and `least` is the fewest comparing reviews that make a rival.
    """
    left = _TOKENS
    while left > 0 and (undecided := _undecided(trials, least)):
        asked = [(each, place) for each in undecided for place in each.places[len(each.uses) :][:_REVIEWS_A_ROUND]]
        left -= sum(tokens_in(sample.snippet(place)) for _, place in asked)
        for (trial, place), tags in zip(asked, sample.tags_of([place for _, place in asked]), strict=True):
            trial.uses.append(Use.of(tags) if sample.is_readable(place) else Use.UNREAD)

        # What the judge finds can only lower a score, so it hears only of the names that pass without it.
        passing = [each for each in trials if each.tagger_score >= each.bar and each.estimate >= least]
        checked, questions = [], []
        for rank, trial in enumerate(sorted(passing, key=lambda each: -each.estimate)):
            most = _MOST_JUDGED if rank < _LEADERS or trial.score < trial.tagger_score else _MOST_JUDGED // 4
            compared = [place for place, use in zip(trial.places, trial.uses, strict=False) if use is Use.COMPARED]
            for place in compared[len(trial.confirmed) : most] if left > 0 or rank < _LEADERS else ():
                checked.append((trial, place))
                questions += _questions(sample, place, own.get(place.review, ()))
                left -= 2 * tokens_in(questions[-1][1].text)
        found = judge.counterparts(questions)
        for (trial, place), masked, named in zip(checked, found[::2], found[1::2], strict=True):
            trial.confirmed[place] = Against.RIVAL in masked
            trial.earlier += Against.EARLIER in named


def _questions(sample: Sample, place: Place, own: Sequence[Place]) -> list[tuple[str, Question]]:
    """The passage around a name: with the name masked as the rival asked about, and with it left as written."""
    passage = sample.passage(place)
    text, shift = sample.written(passage), passage.start
    masks = {(place.start - shift, place.end - shift): Entity.ASKED}
    for _, start, end in own:
        if passage.start <= start and end <= passage.end and (end <= place.start or start >= place.end):
            masks[start - shift, end - shift] = Entity.CURRENT
    masked = tuple((*span, masks[span]) for span in sorted(masks))
    named = tuple(mask for mask in masked if mask[2] is Entity.CURRENT)
    return [(sample.language_at(place), Question(text, (0, len(text)), each)) for each in (masked, named)]


def _undecided(trials: Sequence[Trial], least: int) -> list[Trial]:
    """Those that may yet fall on either side of being a rival, or change places among the leaders."""
    leaders = sorted((each for each in trials if each.passed), key=lambda each: -each.estimate)[:_LEADERS]
    undecided = [trial for trial in trials if _is_open(trial, leaders, least)]
    if unasked := [trial for trial in undecided if not trial.uses]:
        return unasked
    # The tokens may run out, so they go first where the most reviews are in doubt.
    return sorted(undecided, key=lambda each: -each.error * each.estimate)[:_TRIALS_A_ROUND]


def _is_open(trial: Trial, leaders: Sequence[Trial], least: int) -> bool:
    doubt = trial.error * trial.reviews
    if len(trial.uses) >= len(trial.places) or trial.estimate + doubt < least:
        return False
    if not trial.uses or trial.bar_after(len(trial.places)) - trial.error < trial.score < trial.bar:
        return True
    may_lead = trial.estimate > 0 and (len(leaders) < _LEADERS or trial.estimate + doubt > leaders[-1].estimate)
    if len(trial.uses) <= _REVIEWS_A_ROUND and (may_lead or trial.tagger_score >= trial.bar):
        return True
    return trial.passed and any(each is not trial and abs(each.estimate - trial.estimate) < doubt for each in leaders)
