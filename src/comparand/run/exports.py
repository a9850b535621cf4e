"""The data files: JSON Lines that any reader splits correctly, and CSV that Excel opens safely."""

import csv
import dataclasses
import datetime
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from comparand.files import replacing
from comparand.judging.results import JudgedReview
from comparand.records import Comparison, Reason, Skipped, Span, Verdict
from comparand.run.folder import COMPARISONS, SKIPPED, TABLE, VERDICTS
from comparand.topics.matching import TopicFinder

# Excel counts UTF-16 code units.
LONGEST_CELL = 32_767

_COMPARISON_KEYS = [field.name for field in dataclasses.fields(Comparison)]
_VOTE_KEYS = [field.name for field in dataclasses.fields(Verdict)]
_SPANS = ("sentence", "subject", "object", "aspect", "opinion", "mention")
_OFFSETS = [(span, edge) for span in _SPANS for edge in ("start", "end")]

_SURROGATES = re.compile("[\ud800-\udfff]")
# Legal in JSON, but UTF-8 cannot hold a lone surrogate, and the rest end a line or act on a terminal.
_TO_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
# Where the list separator is a semicolon, Excel starts a new cell after each one, whatever the quotes.
_FORMULA_START = re.compile(r'^(?=[\t\r]|\s*[=+\-@＝＋－＠])|(?<=[;\n])(?=[ "]*(?:=|[+\-@][\w(]))')


def write_data_files(folder: Path, findings: Iterable[JudgedReview], topics: TopicFinder) -> None:
    """Write comparisons.jsonl, verdicts.jsonl and comparisons.csv."""
    columns = [*_COMPARISON_KEYS, *(f"{span}_{edge}" for span, edge in _OFFSETS)]
    with (
        replacing(folder / COMPARISONS) as comparisons,
        replacing(folder / VERDICTS) as verdicts,
        _table(folder / TABLE, columns) as add_row,
    ):
        for finding in findings:
            for comparison in finding.comparisons:
                line = {key: getattr(comparison, key) for key in _COMPARISON_KEYS}
                line["topic"] = topics.topic_of_comparison(comparison)
                comparisons.write(json_bytes(line))
                add_row([*line.values(), *(line[span] and getattr(line[span], edge) for span, edge in _OFFSETS)])
            for vote in finding.verdicts:
                verdicts.write(json_bytes({key: getattr(vote, key) for key in _VOTE_KEYS}))


def write_skipped(folder: Path, skipped: Iterable[Skipped]) -> None:
    with _table(folder / SKIPPED, ["source", "row", "reason", "detail"]) as add_row:
        for each in skipped:
            add_row([each.source, each.row, each.reason, each.detail])


def json_bytes(value: object) -> bytes:
    """JSON in UTF-8, with a final newline and no other line break of any kind."""
    text = json.dumps(value, default=_plain, ensure_ascii=False, check_circular=False)
    return _TO_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode() + b"\n"


def encodable(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate."""
    return _SURROGATES.sub("\ufffd", text)


def cell(value: object) -> object:
    """A value as a spreadsheet cell that fits, and that cannot run as a formula."""
    if isinstance(value, str):
        return _text_cell(value)
    if isinstance(value, Span):
        return _text_cell(value.text)
    return "true" if value is True else "false" if value is False else value


@lru_cache(maxsize=256)
def _text_cell(value: str) -> str:
    text = _FORMULA_START.sub("'", _UNPRINTABLE.sub("\ufffd", value[: LONGEST_CELL + 1]))
    if 2 * len(text) > LONGEST_CELL and len(units := text.encode("utf-16-le")) > 2 * LONGEST_CELL:
        return units[: 2 * (LONGEST_CELL - 1)].decode("utf-16-le", errors="ignore") + "…"
    return text


@contextmanager
def _table(path: Path, columns: list[str]) -> Iterator[Callable[[Iterable[object]], object]]:
    with replacing(path) as file:
        # Without the byte order mark, Excel reads UTF-8 as the system's code page.
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
        writer = csv.writer(text)
        writer.writerow(columns)
        yield lambda values: writer.writerow(map(cell, values))
        text.detach()


def _plain(value: object) -> Any:
    if isinstance(value, Span):
        span = {"text": value.text, "start": value.start, "end": value.end}
        return {**span, "parts": value.parts} if value.parts else span
    if isinstance(value, Reason):
        return dataclasses.asdict(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    raise TypeError(f"{type(value).__name__} has no form in JSON")
