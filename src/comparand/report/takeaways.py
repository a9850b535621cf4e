"""What a view's figures allow the page to claim. The templates put it into words."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from comparand.report.formats import counted
from comparand.store.selection import OTHER_ASPECTS
from comparand.summary import types
from comparand.summary.scores import FEWEST_DECIDED, Score, Z, added, lean, total

# No rival, reason or topic is named as the first of its kind on fewer votes.
FEWEST_TO_NAME = 5
_LEAST_REACH = 16
# A difference in mean rating below this share of the scale is not worth a claim.
_NOTABLE_STARS = 0.06

Side = Literal["wins", "losses"]


@dataclass(frozen=True)
class Counterpart:
    """A row of the rivals' chart. `where` finds its votes, and a row that is no single rival is `aside`."""

    name: str
    score: types.Standing
    where: dict[str, str]
    aside: bool = False


def competitors(view: types.ScopeView) -> Score:
    """The votes on named and unnamed competitors together."""
    return added([view["against"]["rival"], view["against"]["others"]])


def counterparts(view: types.ScopeView) -> list[Counterpart]:
    """The rivals, the rest of them and the unnamed competitors."""
    rows = [Counterpart(row["rival"], row, {"rival": row["rival"]}) for row in view["rivals"]]
    rows.append(Counterpart(counted(view["rest"]["rivals"], "other rival"), view["rest"], {"against": "rest"}, True))
    rows.append(Counterpart("unnamed competitors", view["unnamed"], {"against": "others"}, True))
    return [row for row in rows if total(row.score)]


def standing(rows: Sequence[Counterpart], side: int) -> list[str]:
    """Of those with enough votes for a share, whom we clearly beat (1), clearly lose to (-1), or neither (0)."""
    return [row.name for row in rows if row.score["share"] and lean(row.score) == side]


def most_compared(rivals: Sequence[types.Rival]) -> list[str]:
    """The first rival, and any that tie with it. None if it has too few votes."""
    return [row["rival"] for row in rivals if total(row) == total(rivals[0]) >= FEWEST_TO_NAME]


def overlooked(view: types.ScopeView) -> types.Suggestion | None:
    """An unlisted name that is compared more often than any listed rival."""
    unlisted = view["unlisted"]
    return unlisted if unlisted and unlisted["reviews"] > max(map(total, view["rivals"]), default=0) else None


def leading_side(score: Score) -> Side:
    return "wins" if score["wins"] > score["losses"] else "losses"


def top_reasons(view: types.ScopeView, rival: types.Rival) -> list[str]:
    """The topic that the most votes for the leading side state, and any that tie. None on too few votes."""
    reason, side = rival["reason"], leading_side(rival)
    if reason is None or reason[side] < FEWEST_TO_NAME:
        return []
    cells = ((row["topic"], cell) for row in view["topics"] for cell in row["rivals"] if row["topic"] != OTHER_ASPECTS)
    tied = (topic for topic, cell in cells if cell["rival"] == rival["rival"] and cell[side] == reason[side])
    return list(dict.fromkeys((reason["topic"], *tied)))


def ranked(priorities: Sequence[types.Priority], side: Side) -> Sequence[types.Priority]:
    """The topics to fix or to protect; none if even the first has too few votes."""
    return priorities if priorities and priorities[0][side] >= FEWEST_TO_NAME else []


def shortlist(priorities: Sequence[types.Priority], side: Side) -> list[types.Priority]:
    """The first three topics to fix or to protect that have enough votes. One mostly won is nothing to fix."""
    return [
        row for row in priorities if row[side] >= FEWEST_TO_NAME and (side == "wins" or row["wins"] <= row["losses"])
    ][:3]


def leading(topics: Sequence[types.Topic], side: int) -> list[str]:
    """The topics on which we (1) or the competitors (-1) lead beyond chance, the widest lead first."""
    ahead = [row for row in topics if row["topic"] != OTHER_ASPECTS and lean(row) == side]
    return [row["topic"] for row in sorted(ahead, key=lambda row: -abs(row["wins"] - row["losses"]))]


def grid(topics: Sequence[types.Topic]) -> list[tuple[str, list[types.RivalScore]]]:
    """Each topic's cells by rival, without the rows and columns that have no decided vote."""
    cells = ((row["topic"], cell) for row in topics for cell in row["rivals"] if row["topic"] != OTHER_ASPECTS)
    decided = [(topic, cell["rival"]) for topic, cell in cells if cell["wins"] + cell["losses"]]
    rows, columns = {topic for topic, _ in decided}, {rival for _, rival in decided}
    return [
        (row["topic"], [cell for cell in row["rivals"] if cell["rival"] in columns])
        for row in topics
        if row["topic"] in rows
    ]


def tint(score: Score) -> str:
    """The classes of a cell: who leads, and whether beyond chance."""
    leader = "even" if score["wins"] == score["losses"] else "won" if score["wins"] > score["losses"] else "lost"
    return f"{leader} sure" if lean(score) else leader


def switches(view: types.ScopeView) -> dict[str, int]:
    rows = [*view["rivals"], view["rest"], view["unnamed"]]
    return {"left": sum(row["left"] for row in rows), "arrived": sum(row["arrived"] for row in rows)}


def switching(view: types.ScopeView) -> list[Counterpart]:
    rows = [row for row in counterparts(view) if row.score["left"] + row.score["arrived"]]
    return sorted(rows, key=lambda row: (row.aside, -row.score["left"] - row.score["arrived"]))


def destination(view: types.ScopeView) -> str | None:
    """The rival that those who leave name more than any other, on enough votes."""
    first, second, *_ = sorted([*(row["left"] for row in view["rivals"]), view["rest"]["left"], 0, 0], reverse=True)
    named = (row["rival"] for row in view["rivals"] if row["left"] == first)
    return next(named, None) if first > second and first >= FEWEST_TO_NAME else None


def moved(halves: Sequence[types.Half]) -> bool:
    """Whether the overall rate of losses differs beyond chance between the halves, whatever the reviews' lengths."""
    before, after = (half["loss_rate"] for half in halves)
    return after["low"] > before["high"] or after["high"] < before["low"]


def mood(stars: types.Stars) -> int | None:
    """-1 or 1 where the comparing reviews give notably fewer or more stars, beyond chance. None on too few."""
    mean, overall, size = stars["mean_comparing"], stars["mean"], stars["rated_comparing"]
    if mean is None or overall is None or size < FEWEST_DECIDED:
        return None
    variance = sum(row["reviews"] * (row["stars"] - overall) ** 2 for row in stars["rows"]) / stars["rated"]
    least = max(_NOTABLE_STARS * _scale(stars), Z * math.sqrt(variance / size))
    return int(mean - overall >= least) - int(overall - mean >= least)


def _scale(stars: types.Stars) -> int:
    highest = max(row["stars"] for row in stars["rows"])
    return next(top for top in (5, 10, 100) if highest <= top)


def contented(stars: types.Stars) -> list[types.StarsRow]:
    """The rows of the good ratings: 4 and 5 of 5."""
    return [row for row in stars["rows"] if row["stars"] >= 0.8 * _scale(stars)]


def reach(rows: Iterable[Mapping[str, Any]], left: str = "losses", right: str = "wins") -> tuple[int, int]:
    """How many votes a chart has room for on each side of its axis. A couple of votes must not fill it."""
    sides = [(row[left], row[right]) for row in rows]
    lefts, rights = (max(counts) for counts in zip((0, 0), *sides, strict=True))
    spare = max(_LEAST_REACH - lefts - rights, 0) // 2
    return lefts + spare, rights + spare


def mutual_reach(pairs: Sequence[types.HeadToHead]) -> tuple[int, int]:
    """`reach` for a head-to-head, where a win in their reviews is a loss for us."""
    ours, theirs = reach(pair["ours"] for pair in pairs), reach((pair["theirs"] for pair in pairs), "wins", "losses")
    return max(ours[0], theirs[0]), max(ours[1], theirs[1])


def most_vocal(pairs: Sequence[types.HeadToHead]) -> types.HeadToHead | None:
    """The rival whose own reviews compare it with us most often, if any do."""
    return max((pair for pair in pairs if total(pair["theirs"])), key=lambda pair: total(pair["theirs"]), default=None)


def cut(quotes: Iterable[types.Quote]) -> int:
    """How many quotes lack some of their review."""
    return sum(any(any(passage["cut"]) for passage in quote["passages"]) for quote in quotes)


def accuracy(summary: types.Summary) -> dict[tuple[str, ...], list[dict[str, Any]]]:
    """The model's figures that bear on the languages read, under the languages that they were measured on."""
    measured: dict[str, list[dict[str, Any]]] = summary["model"]["figures"]
    tables: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    # A run of format 1 did not record its languages.
    for language in summary.get("languages") or measured:
        for figure in measured.get(language, ()):
            table = tables.setdefault(tuple(figure.get("languages", [language])), [])
            if figure not in table:
                table.append(figure)
    return tables
