"""One labelled sentence or review, in the same form whatever file it came from."""

from dataclasses import dataclass
from typing import Literal

from comparand.records import Preferred, Quintuple, Switch

CURRENT_TAG = "<current_entity>"
OTHER_TAG = "<other_entity>"

Offsets = tuple[int, int]


@dataclass(frozen=True, slots=True)
class ReasonLabel:
    """Words that ground a verdict."""

    place: Offsets
    topic: str | None = None


@dataclass(frozen=True, slots=True)
class VerdictLabel:
    """Who wins against one counterpart. `preferred` is None where the sentence does not compare with it."""

    preferred: Preferred | None
    switch: Switch | None = None
    explicit: bool | None = None
    reasons: tuple[ReasonLabel, ...] | None = None
    """None where reasons were not labelled."""


@dataclass(frozen=True, slots=True)
class Rival:
    """A named counterpart. `name` is False where a catalog matched an ordinary word ("nice beats")."""

    mentions: tuple[Offsets, ...]
    verdict: VerdictLabel
    name: bool = True


@dataclass(frozen=True, slots=True)
class Tagged:
    """A span with a role but no tuple. An `entity` may be either side of the comparison."""

    role: Literal["entity", "aspect", "opinion"]
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Example:
    """A passage, `text`, and the labels of one span of it, `sentence`. Every offset indexes `text`.

    `quintuples`, `rivals` and `tagged` are None where the sentence was not labelled for that task, and empty where it
    was and has none. `current` lists the mentions of the reviewed product. `complete` says that switches and unnamed
    counterparts (`earlier`, `others`) were labelled too, so that their absence means something. `masked` is the
    corpus's own masked form of the sentence, where it has one. `aspects` are the features that the verdicts are about,
    in a quintuple or not. `whole` says that `text` is a whole review, and that the verdicts are the review's.
    """

    text: str
    sentence: Offsets
    quintuples: tuple[Quintuple, ...] | None = None
    comparative: bool | None = None
    current: tuple[Offsets, ...] = ()
    rivals: tuple[Rival, ...] | None = None
    earlier: VerdictLabel | None = None
    others: VerdictLabel | None = None
    complete: bool = False
    masked: str | None = None
    domain: str = ""
    tagged: tuple[Tagged, ...] | None = None
    aspects: tuple[Offsets, ...] | None = None
    whole: bool = False

    @property
    def sentence_text(self) -> str:
        return self.text[slice(*self.sentence)]

    @property
    def verdicts(self) -> list[VerdictLabel]:
        """The verdicts on the counterparts that are compared."""
        labels = [self.earlier, self.others, *(rival.verdict for rival in self.rivals or ())]
        return [label for label in labels if label and label.preferred]

    def masked_for(self, rival: Rival) -> str:
        """The sentence as a `Judge` takes it: `masked`, or else with the reviewed product and `rival` masked.

        Other rivals keep their names, since `<other_entity>` is how a judge knows which one it is asked about.
        """
        if self.masked is not None:
            return self.masked
        done, last = self.sentence
        pieces: list[str] = []
        mentions = [(at, CURRENT_TAG) for at in self.current] + [(at, OTHER_TAG) for at in rival.mentions]
        for (start, end), tag in sorted(mentions, key=lambda mention: (mention[0][0], -mention[0][1])):
            if done <= start and end <= last:
                pieces += self.text[done:start], tag
                done = end
        return "".join(pieces) + self.text[done:last]
