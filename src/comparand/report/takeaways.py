"""What a view's figures allow the page to claim. The templates put it into words."""

from collections.abc import Sequence
from typing import Any, cast

from comparand.report.formats import counted
from comparand.store.selection import OTHER_ASPECTS
from comparand.summary.scores import Score, added, lean, share, total
from comparand.summary.timeline import FEWEST_REVIEWS

Json = dict[str, Any]

_FEWEST_TO_NAME = 3
_LEAST_REACH = 16
_FEWEST_IN_SPIKE = 5
# The highest of many periods stands above the others by chance alone, so a spike must also be this many times as high.
_SPIKE_RATIO = 2
# A difference in mean rating below this share of the scale is not worth a claim.
_NOTABLE_STARS = 0.06


def competitors(view: Json) -> Score:
    """The votes on named and unnamed competitors together."""
    return added([view["against"]["rival"], view["against"]["others"]])


def counterparts(view: Json) -> list[Json]:
    """The rivals, the rest of them and the unnamed competitors, each with its label and its votes' filter."""
    rows = [{**row, "name": row["rival"], "where": {"rival": row["rival"]}, "aside": False} for row in view["rivals"]]
    for key, name, against in (
        ("rest", counted(view["rest"]["rivals"], "other rival"), "rest"),
        ("unnamed", "Unnamed competitors", "others"),
    ):
        if total(view[key]):
            rows.append({**view[key], "name": name, "where": {"against": against}, "aside": True})
    return [{**row, "switched": row["left"] + row["arrived"]} for row in rows]


def standing(rivals: Sequence[Json], side: int) -> list[str]:
    """The rivals that we clearly beat (1) or lose to (-1), on enough votes for a share."""
    return [row["rival"] for row in rivals if row["share"] and lean(cast(Score, row)) == side]


def grid(topics: Sequence[Json]) -> list[tuple[str, list[Json]]]:
    """Each topic's cells by rival, without the rows and columns that have no decided vote."""
    decided = {
        (row["topic"], cell["rival"]) for row in topics for cell in row["rivals"] if cell["wins"] + cell["losses"]
    }
    rows, columns = {topic for topic, _ in decided} - {OTHER_ASPECTS}, {r for t, r in decided if t != OTHER_ASPECTS}
    return [
        (row["topic"], [cell for cell in row["rivals"] if cell["rival"] in columns])
        for row in topics
        if row["topic"] in rows
    ]


def tint(score: Score) -> str:
    """The classes of a cell: who leads, and whether beyond chance."""
    leader = "even" if score["wins"] == score["losses"] else "won" if score["wins"] > score["losses"] else "lost"
    return f"{leader} sure" if lean(score) else leader


def switches(view: Json) -> dict[str, int]:
    rows = [*view["rivals"], view["rest"], view["unnamed"]]
    return {way: sum(row[way] for row in rows) for way in ("left", "arrived")}


def leading(topics: Sequence[Json], side: str) -> list[str]:
    """Up to three topics on which `side`, wins or losses, is furthest ahead: by two to one, or beyond chance."""
    other = "losses" if side == "wins" else "wins"
    ahead = [
        row
        for row in topics
        if row["topic"] != OTHER_ASPECTS
        and row[side] - row[other] >= _FEWEST_TO_NAME
        and (row[side] >= 2 * row[other] or lean(cast(Score, row)))
    ]
    return [row["topic"] for row in sorted(ahead, key=lambda row: row[other] - row[side])[:3]]


def most_compared(rivals: Sequence[Json]) -> list[str]:
    """The first rival, and any that tie with it."""
    return [row["rival"] for row in rivals if total(cast(Score, row)) == total(cast(Score, rivals[0]))]


def spike(rows: Sequence[Json], score: str | None = None) -> Json | None:
    """The period or version whose losses for each review stand clearly above those of all the others together."""
    losses = [(row[score] if score else row)["losses"] for row in rows]
    all_losses, all_reviews = sum(losses), sum(row["reviews"] for row in rows)
    spikes = []
    for row, lost in zip(rows, losses, strict=True):
        others = all_reviews - row["reviews"]
        if lost >= _FEWEST_IN_SPIKE and min(row["reviews"], others) >= FEWEST_REVIEWS:
            here, elsewhere = share(lost, row["reviews"]), share(all_losses - lost, others)
            if here["low"] > elsewhere["high"] and here["value"] >= _SPIKE_RATIO * elsewhere["value"]:
                spikes.append({**row, "lost": lost, "here": here, "other_lost": all_losses - lost, "others": others})
    return max(spikes, key=lambda row: row["here"]["low"], default=None)


def change(halves: Sequence[Json]) -> int:
    """1 where losses for each review have clearly risen, -1 where they have fallen, else 0."""
    before, after = (half["loss_rate"] for half in halves)
    return int(after["low"] > before["high"]) - int(after["high"] < before["low"])


def mood(stars: Json) -> int:
    """-1 where the comparing reviews give notably fewer stars than all reviews, 1 where more, else 0."""
    difference = (stars["mean_comparing"] - stars["mean"]) / scale(stars)
    return int(difference >= _NOTABLE_STARS) - int(difference <= -_NOTABLE_STARS)


def scale(stars: Json) -> int:
    highest = max(row["stars"] for row in stars["rows"])
    return next(top for top in (5, 10, 100) if highest <= top)


def contented(stars: Json) -> list[Json]:
    """The rows of the good ratings: 4 and 5 of 5."""
    return [row for row in stars["rows"] if row["stars"] >= 0.8 * scale(stars)]


def reach(rows: Sequence[Json], left: str = "losses", right: str = "wins") -> tuple[int, int]:
    """How many votes a chart has room for on each side of its axis. A couple of votes must not fill it."""
    lefts, rights = (max((row[side] for row in rows), default=0) for side in (left, right))
    spare = max(_LEAST_REACH - lefts - rights, 0) // 2
    return lefts + spare, rights + spare


def rival_reach(rows: Sequence[Json]) -> tuple[int, int]:
    """`reach` for the counterparts, unless the unnamed ones would shrink the rivals' bars to under half."""
    whole, named = reach(rows), reach([row for row in rows if not row["aside"]] or rows)
    return whole if sum(whole) <= 2 * sum(named) else named


def mutual_reach(pairs: Sequence[Json]) -> tuple[int, int]:
    """`reach` for a head-to-head, where a win in their reviews is a loss for us."""
    ours, theirs = reach([pair["ours"] for pair in pairs]), reach([pair["theirs"] for pair in pairs], "wins", "losses")
    return max(ours[0], theirs[0]), max(ours[1], theirs[1])


def most_vocal(pairs: Sequence[Json]) -> Json | None:
    """The rival whose own reviews compare it with us most often, if any do."""
    return max((pair for pair in pairs if total(pair["theirs"])), key=lambda pair: total(pair["theirs"]), default=None)
