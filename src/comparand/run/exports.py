"""The data files: JSON Lines that any reader splits correctly, and CSV that Excel opens safely.

The JSON Lines are exact. The CSV files get passed around, so they hold no e-mail address or phone number.
"""

import csv
import dataclasses
import io
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from comparand.files import json_line, replacing
from comparand.records import Comparison, Span, Verdict
from comparand.run.folder import COMPARISONS, COMPARISONS_TABLE, SKIPPED, VERDICTS
from comparand.store.database import Row, connect, rows, tuples
from comparand.store.schema import SPANS
from comparand.store.selection import Selection
from comparand.store.store import Store, attach
from comparand.summary.context import FIELDS
from comparand.text.redaction import redact, redact_addresses
from comparand.topics.matching import TopicFinder

# Excel counts UTF-16 code units.
LONGEST_CELL = 32_767
_LONGEST_OPENING = 300
_SHARDS_AT_ONCE = 20

_COMPARISON_KEYS = [field.name for field in dataclasses.fields(Comparison)]
_VERDICT_KEYS = [field.name for field in dataclasses.fields(Verdict)]
_OFFSETS = [(span, edge) for span in SPANS for edge in ("start", "end")]

# Their long numbers are ids and no phone numbers, but a folder or an id may be named after an address.
_NAMING = frozenset({"source", "review_id", "product", "rival", "counterpart", "version"})

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
# Where the list separator is a semicolon, Excel starts a new cell after each one, whatever the quotes.
_FORMULA_START = re.compile(r'^(?=[\t\r]|\s*[=+\-@＝＋－＠])|(?<=[;\n])(?=[ "]*(?:=|[+\-@][\w(]))')
_MAY_BE_FORMULA = re.compile(r"[=+\-@＝＋－＠\t\r]")

_REVIEW = """(
    SELECT review, source, "row", review_id, o.product, date, rating
    FROM stored.reviews JOIN stored.outcomes o USING (review)
)"""
# A span may be only a piece of an address, so it is redacted within `whole`, its field's text.
_COMPARISONS = f"""
SELECT * EXCLUDE ({", ".join(FIELDS)}),
    CASE field {" ".join(f"WHEN '{name}' THEN {name}" for name in FIELDS)} END AS whole
FROM stored.comparisons JOIN {_REVIEW} USING (review)
JOIN (SELECT review, {", ".join(FIELDS)} FROM stored.reviews) USING (review) ORDER BY review, position
"""
_VERDICTS = f"""
SELECT * EXCLUDE (quote, spellings) FROM stored.verdicts JOIN {_REVIEW} USING (review) LEFT JOIN (
    SELECT review, verdict, list_sort(list(struct_pack(position, field, text, start, "end", phrase, learned, implied)))
        AS reasons
    FROM stored.reasons GROUP BY ALL
) USING (review, verdict) ORDER BY review, verdict
"""
_SKIPPED = """
SELECT source, "row", o.skip_reason, o.skip_detail FROM stored.reviews JOIN stored.outcomes o USING (review)
WHERE o.skip_reason IS NOT NULL ORDER BY review
"""
# `reasons` and `topics` are joined with a bar, as a comma or a semicolon would split the cell in some Excel.
_VOTES = """
WITH grounds AS (
    SELECT vote, list_sort(list((position, phrase))) AS phrases
    FROM (SELECT vote, phrase, min(position) AS position FROM reasons GROUP BY ALL) GROUP BY vote
), topics AS (
    SELECT vote, list_sort(list((position, topic))) AS topics FROM verdict_topics GROUP BY vote
), openings AS (
    SELECT review, concat_ws(' ', nullif(title, ''), nullif(text, ''), nullif(pros, ''), nullif(cons, '')) AS opening
    FROM stored.reviews WHERE review IN (SELECT review FROM verdicts WHERE verdict IS NULL)
)
SELECT v.source, v."row", coalesce(v.rival, v.against) AS counterpart, v.preferred, v.product, v.against, s.quote,
    array_to_string([pair[2] FOR pair IN phrases], ' | ') AS reasons,
    array_to_string([pair[2] FOR pair IN topics], ' | ') AS topics,
    v.switch, v.date::VARCHAR AS date, v.stars, v.version, v.language, v.confidence, v.judge, v.corrected,
    CASE WHEN v.verdict IS NULL THEN opening END
FROM verdicts v LEFT JOIN stored.verdicts s USING (review, verdict)
LEFT JOIN grounds USING (vote) LEFT JOIN topics USING (vote) LEFT JOIN openings o ON o.review = v.review ORDER BY vote
"""
_VOTE_COLUMNS = [
    *("source", "row", "counterpart", "preferred", "product", "against", "quote", "reasons", "topics"),
    *("switch", "date", "stars", "version", "language", "confidence", "judge", "corrected"),
]


def write_data_files(folder: Path, store: Store) -> None:
    """Write the judge's own output: comparisons.jsonl, comparisons.csv, verdicts.jsonl and skipped.csv."""
    topics, shards = TopicFinder(store.manifest.catalog), store.manifest.shards
    columns = [*_COMPARISON_KEYS, *(f"{span}_{edge}" for span, edge in _OFFSETS)]
    with (
        connect() as connection,
        replacing(folder / COMPARISONS) as comparisons,
        replacing(folder / VERDICTS) as verdicts,
        _table(folder / COMPARISONS_TABLE, columns) as add_comparison,
        _table(folder / SKIPPED, ["source", "row", "reason", "detail"]) as add_skipped,
    ):
        for start in range(0, len(shards), _SHARDS_AT_ONCE):
            some = shards[start : start + _SHARDS_AT_ONCE]
            attach(connection, store.path, (part for shard in some for part in shard.parts.items()))
            for row in rows(connection, _COMPARISONS):
                line = _comparison(row, topics)
                comparisons.write(json_line(line))
                whole = _redacted(row["whole"])
                texts = (whole[at["start"] : at["end"]] if key in SPANS and at else at for key, at in line.items())
                add_comparison([*texts, *(line[span] and line[span][edge] for span, edge in _OFFSETS)])
            for row in rows(connection, _VERDICTS):
                row["reasons"] = _reasons(row["reasons"] or (), topics)
                verdicts.write(json_line({key: row[key] for key in _VERDICT_KEYS}))
            for *skipped, detail in tuples(connection, _SKIPPED):
                add_skipped([*skipped, detail and redact(detail)])


def write_verdicts_table(path: Path, selection: Selection) -> None:
    """Write one row for each vote that the report counts."""
    quote = _VOTE_COLUMNS.index("quote")
    with _table(path, _VOTE_COLUMNS) as add_row:
        for *row, opening in tuples(selection.sql, _VOTES):
            # A vote that a correction added has no sentence of its own.
            if opening:
                row[quote] = redact(opening)[:_LONGEST_OPENING] + "…" * (len(opening) > _LONGEST_OPENING)
            add_row(row)


def _comparison(row: Row, topics: TopicFinder) -> Row:
    row["topic"] = None
    if stated := row["aspect"] or row["opinion"]:
        span = Span(stated["text"], stated["start"], stated["end"], stated["parts"] or ())
        row["topic"] = topics.topic_of(span.words, row["learned"], implied=row["aspect"] is None)
    for name in SPANS:
        if row[name] and not row[name]["parts"]:
            del row[name]["parts"]
    return {key: row[key] for key in _COMPARISON_KEYS}


def _reasons(reasons: Iterable[Row], topics: TopicFinder) -> list[Row]:
    return [
        {"field": each["field"], "text": each["text"], "start": each["start"], "end": each["end"], "topic": topic}
        for each in reasons
        if (topic := topics.topic_of(each["phrase"], each["learned"], implied=each["implied"])) or not each["implied"]
    ]


def cell(value: object) -> object:
    """A value as a spreadsheet cell that fits, and that cannot run as a formula."""
    if isinstance(value, str):
        return _text_cell(value)
    return "true" if value is True else "false" if value is False else value


@lru_cache(maxsize=256)
def _text_cell(value: str) -> str:
    text = _UNPRINTABLE.sub("\ufffd", value[: LONGEST_CELL + 1])
    if _MAY_BE_FORMULA.search(text):
        text = _FORMULA_START.sub("'", text)
    if 2 * len(text) > LONGEST_CELL and len(units := text.encode("utf-16-le")) > 2 * LONGEST_CELL:
        return units[: 2 * (LONGEST_CELL - 1)].decode("utf-16-le", errors="ignore") + "…"
    return text


@lru_cache(maxsize=1024)
def _naming_cell(value: object) -> object:
    return cell(redact_addresses(value) if isinstance(value, str) else value)


# A review's comparisons follow one another.
_redacted = lru_cache(maxsize=4)(redact)


@contextmanager
def _table(path: Path, columns: list[str]) -> Iterator[Callable[[Iterable[object]], object]]:
    with replacing(path) as file:
        # Without the byte order mark, Excel reads UTF-8 as the system's code page.
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
        writer = csv.writer(text)
        writer.writerow(columns)
        cells = [_naming_cell if column in _NAMING else cell for column in columns]
        yield lambda values: writer.writerow(map(operator.call, cells, values))
        text.detach()
