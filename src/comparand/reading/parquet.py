"""Parquet, through DuckDB."""

import base64
import datetime
import glob
import re
import struct
import zoneinfo
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from comparand.reading.options import ReadOptions
from comparand.reading.refusals import UnusableError
from comparand.reading.tables import Record, Stats, Table
from comparand.reading.trees import find_routes, records_at, tree_table

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "threads": 1,
    "memory_limit": "2GB",
    "temp_directory": "",
}
_FILE = "read_parquet(?, hive_partitioning = false)"
_VECTOR = re.compile(r"(?:FLOAT|DOUBLE|\w*INT\w*)(?:\[\d*\])+")
_BATCH = 256


def parquet_table(path: Path, options: ReadOptions) -> Table:
    pattern = glob.escape(str(path.absolute()))
    with _connection() as connection:
        described = connection.execute(f"DESCRIBE SELECT * FROM {_FILE}", [pattern]).fetchall()
        metadata = dict(connection.execute("SELECT key, value FROM parquet_kv_metadata(?)", [pattern]).fetchall())
    kinds = {name: kind for name, kind, *_ in described if not _VECTOR.fullmatch(kind)}
    if not kinds:
        raise UnusableError("has no columns of text.")
    zones: dict[str, datetime.tzinfo] = {}
    with suppress(KeyError, ValueError, OSError, struct.error):  # Without its zone, a time is in UTC.
        zones.update(_zones(base64.b64decode(metadata[b"ARROW:schema"])))

    def rows(stats: Stats) -> Iterator[Record]:
        with _connection() as connection:
            [(total,)] = connection.execute(f"SELECT count(*) FROM {_FILE}", [pattern]).fetchall()
            names = ", ".join('"' + name.replace('"', '""') + '"' for name in kinds)
            connection.execute(f"SELECT {names} FROM {_FILE}", [pattern])
            while batch := connection.fetchmany(_BATCH):
                stats.progress = min(stats.progress + len(batch) / total, 1.0)
                for cells in batch:
                    row = dict(zip(kinds, cells, strict=True))
                    yield row | {name: row[name].astimezone(zone) for name, zone in zones.items() if row.get(name)}

    routes = find_routes([list(islice(rows(Stats()), 50))], options)
    is_flat = not any(kind.startswith(("STRUCT", "MAP")) for kind in kinds.values())
    return tree_table(
        lambda stats: (record for row in rows(stats) for record in records_at(row, routes, {})),
        "Parquet",
        has_schema=is_flat,
    )


@contextmanager
def _connection() -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with duckdb.connect(config=_SETTINGS) as connection:
            connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
            yield connection
    except (duckdb.Error, RuntimeError, UnicodeDecodeError) as error:  # the last two for names that are not UTF-8
        cause = ascii(str(error).partition("\n")[0][:200])
        raise UnusableError(f"is not a readable Parquet file, and may be cut short: {cause}.") from error


def _zones(schema: bytes) -> Iterator[tuple[str, datetime.tzinfo]]:
    """The zone of each timestamp column. Parquet has none, so writers keep it in an Arrow schema, a flatbuffer."""

    def number(at: int, code: str = "<i") -> int:
        return int(struct.unpack_from(code, schema, at)[0])

    def slot(table: int, index: int) -> int:
        slots = table - number(table)
        offset = number(slots + 4 + 2 * index, "<H") if 4 + 2 * index < number(slots, "<H") else 0
        return offset and table + offset

    def target(at: int) -> int:
        return at + number(at)

    def string(at: int) -> str:
        return schema[target(at) + 4 :][: number(target(at))].decode()

    fields = target(slot(target(slot(target(8), 2)), 1))  # Message.header.fields
    for index in range(number(fields)):
        field = target(fields + 4 + 4 * index)
        is_timestamp = number(slot(field, 2), "<B") == 10
        if is_timestamp and (at := slot(target(slot(field, 3)), 1)) and (zone := string(at)):  # Field.type.timezone
            fixed = datetime.datetime.strptime(zone, "%z").tzinfo if zone[0] in "+-" else None
            yield string(slot(field, 0)), fixed or zoneinfo.ZoneInfo(zone)
