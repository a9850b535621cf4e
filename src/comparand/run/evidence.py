"""The verdicts of a selection as records, with their reviews."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, replace

from comparand.errors import InputError
from comparand.records import Against, Preferred, Reason, Review, Switch, Verdict
from comparand.store.database import Row, rows, tuples, value
from comparand.store.rows import read_records
from comparand.store.selection import Selection

_ORDERS = {"input": "vote", "confidence": "confidence, vote"}
_TEXT = "lower(concat_ws(' ', title, text, pros, cons))"


@dataclass(frozen=True, slots=True)
class Evidence:
    """A verdict with its review, whose text is not redacted. `verdict.judge` is `user` if a correction decides it."""

    verdict: Verdict
    review: Review
    sentences: tuple[tuple[str, int, int], ...]
    """The `(field, start, end)` of each sentence that makes the comparison."""
    corrected: bool
    """Whether a correction changed or added it."""


@dataclass(frozen=True, slots=True)
class Page:
    """Some verdicts, out of the `total` that match."""

    total: int
    items: tuple[Evidence, ...]


def verdicts_of(selection: Selection) -> Iterator[Verdict]:
    return map(_verdict, _with_reasons(selection, "verdicts", "vote"))


def page_of(selection: Selection, offset: int, limit: int, order: str, **wanted: str | None) -> Page:
    if order not in _ORDERS:
        raise InputError(f"The order is {order!r:.60}. Expected {' or '.join(_ORDERS)}.")
    if not all(isinstance(number, int) and 0 <= number < 2**62 for number in (offset, limit)):
        raise InputError(f"offset and limit are {offset!r:.30} and {limit!r:.30}. Expected whole numbers from 0 up.")
    if wanted["preferred"] not in (None, *Preferred):
        raise InputError(f"preferred is {wanted['preferred']!r:.60}. Expected CURRENT, OTHER or NONE.")
    conditions = {
        "counterpart": "coalesce(rival, against) = $counterpart",
        "preferred": "preferred = $preferred",
        "topic": "vote IN (SELECT vote FROM verdict_topics WHERE topic = $topic)",
        "search": f"review IN (SELECT review FROM stored.reviews WHERE contains({_TEXT}, lower($search)))",
    }
    given = {name: str(text).encode(errors="replace").decode() for name, text in wanted.items() if text}
    where, sql = " AND ".join(conditions[name] for name in given) or "true", selection.sql
    sql.execute(f"CREATE TEMP TABLE matching AS FROM verdicts WHERE {where}", given)
    sql.execute(f"CREATE TEMP TABLE page AS FROM matching ORDER BY {_ORDERS[order]} LIMIT {limit} OFFSET {offset}")
    reviews = dict(read_records(sql, "stored.reviews SEMI JOIN page USING (review)"))
    query = """
        SELECT vote, list(DISTINCT (field, sentence.start, sentence."end")) FROM resolved.lines
        SEMI JOIN page USING (review) GROUP BY vote"""
    sentences = dict(tuples(sql, query))
    items = [
        Evidence(
            _verdict(row),
            replace(review, product=row["product"]),
            tuple(sorted(sentences.get(row["vote"], ()))),
            row["corrected"],
        )
        for row in _with_reasons(selection, "page", _ORDERS[order])
        if isinstance(review := reviews[row["review"]], Review)
    ]
    return Page(value(sql, "SELECT count(*) FROM matching"), tuple(items))


def _with_reasons(selection: Selection, table: str, order: str) -> Iterator[Row]:
    query = f"""
        SELECT v.*, list_sort(r.reasons) AS reasons FROM {table} v LEFT JOIN (
            SELECT vote, list(struct_pack(position, field, text, start, "end", topic)) AS reasons
            FROM resolved.reasons SEMI JOIN {table} USING (vote) GROUP BY vote
        ) r USING (vote) ORDER BY {order}"""
    return rows(selection.sql, query)


def _verdict(row: Row) -> Verdict:
    return Verdict(
        **{name: row[name] for name in ("source", "row", "product", "rating", "rival", "confidence", "judge")},
        date=row["date"] and datetime.date.fromisoformat(row["date"]),
        against=Against(row["against"]),
        preferred=Preferred(row["preferred"]),
        switch=row["switch"] and Switch(row["switch"]),
        reasons=tuple(Reason(r["field"], r["text"], r["start"], r["end"], r["topic"]) for r in row["reasons"] or ()),
    )
