"""How reviewers wrote the rivals' names, and which compared names the catalog lacks."""

from collections import Counter, defaultdict
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import name_key
from comparand.catalog.names import SHORTEST_WITH_TYPOS, NameFinder
from comparand.summary.ballots import Reading, wording
from comparand.summary.counts import count_bounded
from comparand.text.redaction import redact

MOST_RIVALS = 40
MOST_SPELLINGS = 10
MOST_SUGGESTIONS = 10
# A name that one review in this many compares with is frequent, provided that it is no one-off.
_FREQUENT = 5_000


class Spellings:
    """For each rival, the reviews that use each spelling, whatever its case."""

    def __init__(self) -> None:
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, reading: Reading) -> None:
        for ballot in reading.ballots:
            if rival := ballot.vote.rival:
                mentions = {
                    line.mention.text.lower(): (line.field, line.mention) for line in ballot.lines if line.mention
                }
                for field, mention in mentions.values():
                    count_bounded(self._counts[rival], wording(reading.review, field, mention).lower(), 50)

    def merged(self) -> list[dict[str, Any]]:
        """The most compared rivals that go by any spelling besides their name."""
        several = [(rival, counts) for rival, counts in self._counts.items() if set(counts) - {rival.lower()}]
        several.sort(key=lambda pair: -pair[1].total())
        return [
            {"rival": rival, "spellings": dict(counts.most_common(MOST_SPELLINGS))}
            for rival, counts in several[:MOST_RIVALS]
        ]


def frequent_unlisted(unlisted: Counter[str], catalog: Catalog, reviews: int) -> list[dict[str, Any]]:
    """The unlisted names worth adding, each under its commonest spelling, without forms or typos of listed ones."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, count in unlisted.items():
        if name_key(name) and redact(name) == name:
            groups[name_key(name)][name.strip()] += count
    finder = NameFinder(catalog)
    listed = [name_key(each) for name, aliases in catalog.products.items() for each in (name, *aliases)]
    rows: list[dict[str, Any]] = []
    for key, spellings in sorted(groups.items(), key=lambda group: (-group[1].total(), group[0])):
        if spellings.total() < max(2, reviews // _FREQUENT) or len(rows) == MOST_SUGGESTIONS:
            break
        name = spellings.most_common(1)[0][0]
        typos = int(len(key) >= SHORTEST_WITH_TYPOS)
        if not finder.find(name) and not process.extractOne(key, listed, scorer=OSA.distance, score_cutoff=typos):
            rows.append({"name": name, "reviews": spellings.total()})
    return rows
