"""Counting one scope's votes into cells, each of which keeps a few reviews to show for itself."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from comparand.records import Against, Preferred
from comparand.summary.ballots import Ballot, Reading
from comparand.summary.scopes import Scope
from comparand.summary.scores import Score
from comparand.summary.tally import LONGEST_LABEL, stars_of
from comparand.summary.timeline import timeline_of
from comparand.text.redaction import redacted_part

WITNESSES = 3
_MOST_WORDS = 200

Key = tuple[Hashable, ...]


@dataclass(slots=True)
class _Cell:
    count: int
    witnesses: list[Reading]


class Counts:
    """The cells of a scope. `cited` gathers the witnesses of each cell that was read for the page."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.timeline = timeline_of(scope.totals)
        self.rivals: Counter[str] = Counter()
        self.words: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.context_words: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.cited: dict[Key, list[Reading]] = {}
        self._cells: dict[Key, _Cell] = {}

    def add(self, reading: Reading) -> None:
        keys: list[Key] = [("comparing",), ("comparing", stars_of(reading.review.rating))]
        for ballot in reading.ballots:
            keys += self._keys(reading, ballot)
            if ballot.vote.rival:
                self.rivals[ballot.vote.rival] += 1
            for topic, words in ballot.words if ballot.competitive else ():
                count_bounded(self.words[topic], words, _MOST_WORDS)
        for topic, (field, start, end) in reading.context.items():
            word = redacted_part(getattr(reading.review, field), start, end).lower()
            count_bounded(self.context_words[topic], word, _MOST_WORDS)
        for key in keys:
            if (cell := self._cells.get(key)) is None:
                self._cells[key] = _Cell(1, [reading])
                continue
            cell.count += 1
            if len(cell.witnesses) < WITNESSES or reading.lot < cell.witnesses[-1].lot:
                cell.witnesses = sorted([*cell.witnesses, reading], key=lambda witness: witness.lot)[:WITNESSES]

    def _keys(self, reading: Reading, ballot: Ballot) -> Iterator[Key]:
        review, vote = reading.review, ballot.vote
        winner, period = vote.preferred, self.timeline.period_of(review.date)
        yield "against", vote.against, winner
        if vote.against is Against.EARLIER:
            yield "release", period, winner
            yield from (("release topic", topic, side) for topic, side in ballot.topics.items())
            if review.version and (version := review.version[:LONGEST_LABEL]) in self.scope.totals.versions:
                yield "version", version, winner
            return
        yield "rival", vote.rival, winner
        yield "period", period, winner
        yield "stars", stars_of(review.rating), winner
        yield "file", review.source, winner
        if vote.switch:
            yield "switch", vote.rival, vote.switch
        for topic, side in ballot.topics.items():
            yield "topic", topic, side
            yield "reason", vote.rival, topic, side
        if not ballot.topics:
            yield "unexplained", winner
            yield from (("context", topic, winner) for topic in reading.context)

    def count(self, *key: Hashable, cite: bool = True) -> int:
        """The count of one cell. Unless told not to `cite` it, the sample of quotes will have some from it."""
        if (cell := self._cells.get(key)) is None:
            return 0
        if cite:
            self.cited[key] = cell.witnesses
        return cell.count

    def score(self, *key: Hashable, cite: bool = True) -> Score:
        """The three cells under `key`."""
        wins, losses, neither = (self.count(*key, winner, cite=cite) for winner in Preferred)
        return Score(wins=wins, losses=losses, neither=neither)


def count_bounded(counter: Counter[str], item: str, most: int) -> None:
    """Count `item`, forgetting the rarest whenever there are twice `most`."""
    counter[item] += 1
    if len(counter) > 2 * most:
        for rare, _ in counter.most_common()[most:]:
            del counter[rare]
