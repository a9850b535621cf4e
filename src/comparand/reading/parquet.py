"""Parquet, through DuckDB."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from comparand.reading.limits import MAX_COLUMNS, MAX_REVIEW
from comparand.reading.tables import ABSENT, Row, Table, Tally, UnusableError, first_records

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "threads": 1,
    "memory_limit": "2GB",
    "temp_directory": "",
}
_FILE = "read_parquet(?, hive_partitioning = false, binary_as_string = true)"
_BATCH = 256


def parquet_table(path: Path) -> Table:
    pattern = glob.escape(str(path.absolute()))
    with _connection() as connection:
        described = connection.execute(f"SELECT * FROM {_FILE} LIMIT 0", [pattern]).description
        leaves = [leaf for name, kind, *_ in described for leaf in _leaves(name, _quoted(name), kind)][:MAX_COLUMNS]
    if not leaves:
        raise UnusableError("has no columns of text.")
    rows = partial(_rows, pattern, [expression for _, expression in leaves])
    return Table("Parquet", [name for name, _ in leaves], first_records(rows(range(len(leaves)), Tally())), rows)


@contextmanager
def _connection() -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with duckdb.connect(config=_SETTINGS) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection
    except (duckdb.Error, RuntimeError, UnicodeDecodeError) as error:  # the last two for names that are not UTF-8
        cause = ascii(str(error).partition("\n")[0][:200])
        raise UnusableError(f"is not a readable Parquet file, and may be cut short: {cause}.") from error


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _leaves(name: str, expression: str, kind: Any) -> Iterator[tuple[str, str]]:
    """The dotted name of each plain value in a column, and the SQL that gives it."""
    if kind.id == "struct":
        for child, child_kind in kind.children:
            yield from _leaves(f"{name}.{child}", f"({expression}).{_quoted(child)}", child_kind)
    elif kind.id in ("float", "double"):
        yield name, expression
    elif kind.id == "timestamp with time zone":  # as UTC, whatever the machine's zone
        yield name, f"epoch_ms({expression})"
    elif kind.id not in ("list", "array", "map"):
        yield name, f"left(CAST({expression} AS VARCHAR), {MAX_REVIEW + 1})"


def _rows(pattern: str, expressions: list[str], wanted: Sequence[int], tally: Tally) -> Iterator[Row]:
    cells = ", ".join("''" if position == ABSENT else expressions[position] for position in wanted)
    with _connection() as connection:
        [(total,)] = connection.execute(f"SELECT count(*) FROM {_FILE}", [pattern]).fetchall()
        connection.execute(f"SELECT {cells} FROM {_FILE}", [pattern])
        done = 0
        while batch := connection.fetchmany(_BATCH):
            done += len(batch)
            tally.progress = done / max(total, done)
            yield from batch
