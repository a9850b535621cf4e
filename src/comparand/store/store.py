"""A manifest with its parts, as tables that can be queried."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from comparand.errors import DamagedError
from comparand.store.database import Connection, Row, connect, scan, write_rows
from comparand.store.manifest import Manifest, Part
from comparand.store.schema import JUDGED_TABLES, TABLES


@dataclass(frozen=True)
class Store:
    """`path` is the folder that the manifest's paths start from."""

    path: Path
    manifest: Manifest
    exported: Mapping[str, str] = field(default_factory=dict)
    """For a migrated run, the SHA-256 of outputs as the earlier release wrote them."""

    @property
    def is_migrated(self) -> bool:
        """Whether the run is of format 1, and so has no rows for the reviews that compared nothing."""
        return bool(self.manifest.counts)

    def check(self) -> None:
        """Raise `DamagedError` unless every part is as it was written."""
        for _, part in self.manifest.parts():
            if not part.is_intact(self.path):
                raise DamagedError(f"{self.path / part.path} is missing or damaged.")

    def connect(self) -> Connection:
        """A database with each table as a view in the schema `stored`."""
        return attach(connect(), self.path, self.manifest.parts())


def attach(connection: Connection, state: Path, parts: Iterable[tuple[str, Part]]) -> Connection:
    """Define the schema `stored`. Every query reads these views, so the LLM's rows are laid over here."""
    paths: defaultdict[str, list[Path]] = defaultdict(list)
    for table, part in parts:
        paths[table].append(state / part.path)
    scans = {table: scan(paths[table], TABLES[table]) for table in {"reviews", "opinions", *JUDGED_TABLES, *paths}}
    for table in JUDGED_TABLES if "llm_outcomes" in scans else ():
        scans[table] += f"""
            local ANTI JOIN {scans["llm_outcomes"]} llm USING (review)
            UNION ALL BY NAME FROM {scan(paths[f"llm_{table}"], TABLES[table])}"""
    views = (f"CREATE OR REPLACE VIEW stored.{table} AS FROM {rows};" for table, rows in scans.items())
    return connection.execute(f"CREATE SCHEMA IF NOT EXISTS stored; {''.join(views)}")


def write_parts(
    connection: Connection, state: Path, stem: Path, tables: Mapping[str, Sequence[Row]]
) -> dict[str, Part]:
    """Write each table's rows as `STEM.TABLE.parquet`."""
    parts = {}
    for table, content in tables.items():
        path = stem.with_name(f"{stem.name}.{table}.parquet")
        write_rows(connection, path, TABLES[table], content)
        parts[table] = Part.of(state, path)
    return parts
