"""DuckDB: connecting, and moving rows between Python, tables and Parquet files."""

import errno
import glob
import json
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from comparand.files import replacing_path
from comparand.store.schema import Columns
from comparand.text.markup import without_surrogates

Connection = duckdb.DuckDBPyConnection
Row = dict[str, Any]

# Beyond this, DuckDB spills to the temporary folder.
_MEMORY_LIMIT = "500MB"
_MOST_THREADS = 4
_ROWS_AT_ONCE = 5_000
_FROM_JSON = "SELECT unnest(from_json(?, ?), max_depth := 2)"
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)


def connect(threads: int | None = None) -> Connection:
    """A database in memory that never downloads an extension."""
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": _MEMORY_LIMIT,
            "threads": threads or min(os.cpu_count() or 1, _MOST_THREADS),
            "temp_directory": str(Path(tempfile.gettempdir(), f"comparand-{uuid.uuid4().hex}")),
        }
    )
    return quiet(connection)


def scratch() -> Connection:
    """A connection for reading and writing parts. It shares one database, which takes a while to start."""
    return quiet(_shared().cursor())


@cache
def _shared() -> Connection:
    return connect(threads=1)


def quiet(connection: Connection) -> Connection:
    """In a notebook or a REPL, DuckDB would draw a progress bar of its own."""
    return connection.execute("SET enable_progress_bar = false")


def literal(text: object) -> str:
    """A string as SQL, for the places that take no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def scan(paths: Sequence[Path], columns: Columns) -> str:
    """A table expression for Parquet files, of which there may be none."""
    if not paths:
        nulls = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in columns.items())
        return f"(SELECT {nulls} WHERE false)"
    files = ", ".join(literal(glob.escape(str(path.absolute()))) for path in paths)
    return f"read_parquet([{files}], hive_partitioning = false)"


def tuples(connection: Connection, query: str, parameters: object = None) -> Iterator[tuple[Any, ...]]:
    """Stream a query's result. The connection can run no other query until it ends."""
    result = connection.execute(query, parameters)
    while batch := result.fetchmany(_ROWS_AT_ONCE // 5):
        yield from batch


def rows(connection: Connection, query: str) -> Iterator[Row]:
    """Stream a query's result as plain JSON values, which for nested columns is far quicker than Python objects."""
    return (json.loads(row) for (row,) in tuples(connection, f"SELECT to_json(selected) FROM ({query}) selected"))


def value(connection: Connection, query: str, parameters: object = None) -> Any:
    return connection.execute(query, parameters).fetchall()[0][0]


def create(connection: Connection, table: str, columns: Columns, content: Iterable[Sequence[object]] = ()) -> None:
    """Make a table of `content`. A name with no schema makes a temporary one."""
    definition = ", ".join(f'"{name}" {kind}' for name, kind in columns.items())
    connection.execute(f"CREATE OR REPLACE {'' if '.' in table else 'TEMP'} TABLE {table} ({definition})")
    insert(connection, table, columns, content)


def insert(connection: Connection, table: str, columns: Columns, content: Iterable[Sequence[object]]) -> None:
    remaining = iter(content)
    while batch := [dict(zip(columns, row, strict=True)) for row in islice(remaining, _ROWS_AT_ONCE)]:
        connection.execute(f"INSERT INTO {table} {_FROM_JSON}", _as_json(columns, batch))


def write_rows(connection: Connection, path: Path, columns: Columns, content: Sequence[Row]) -> None:
    """Write a Parquet file. A column that a row lacks is null."""
    write_query(connection, path, _FROM_JSON, _as_json(columns, content))


def write_query(connection: Connection, path: Path, query: str, parameters: object = None) -> None:
    """Write a query's result as a Parquet file, whole or not at all."""
    with replacing_path(path) as partial:
        try:
            options = "FORMAT parquet, COMPRESSION zstd"
            connection.execute(f"COPY ({query}) TO {literal(partial.absolute())} ({options})", parameters)
        except duckdb.Error as error:
            raise (disk_error(error, path) or error) from error


def disk_error(error: duckdb.Error, path: object) -> OSError | None:
    """The system's error behind one of DuckDB's, which gives it only as text."""
    codes = (code for code in _DISK_ERRORS if os.strerror(code) in str(error))
    return next((OSError(code, os.strerror(code), str(path)) for code in codes), None)


def _as_json(columns: Columns, content: Sequence[Row]) -> list[str]:
    # Parquet cannot hold a lone surrogate. U+FFFD takes its place, so offsets still hold.
    text = without_surrogates(json.dumps(content, ensure_ascii=False, check_circular=False, default=str))
    return [text, json.dumps([columns])]
