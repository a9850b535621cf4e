"""Finding the passage that a stand-off label points at, in review files that are kept apart from the labels."""

import csv
import gzip
import hashlib
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from comparand.corpora.examples import Offsets

HASH_LENGTH = 12


def find_passage(
    data: Path | None, *, file: str, row: int, fields: Sequence[str], passage: Offsets | None, sha256: str
) -> str:
    """The text at `passage` in the 1-based `row` of `reviews/FILE.csv.gz`, in or beside `data`.

    Several `fields` are joined by line breaks. Without `passage`, all their text is meant.
    """
    if data is None:
        raise ValueError(
            f"this label points into reviews/{file}.csv.gz. Name the folder that holds reviews/ with --data."
        )
    folder = data.resolve()
    places = [root / "reviews" / f"{file}.csv.gz" for root in (folder, folder.parent)]
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        raise ValueError(f"found neither {places[0]} nor {places[1]}. Name the folder that holds reviews/ with --data.")
    records = _records(path, path.stat().st_mtime_ns)
    if not 0 < row <= len(records):
        raise ValueError(f"{path} has no row {row}; it has {len(records)}.")
    if unknown := [field for field in fields if field not in records[0]]:
        raise ValueError(f"{path} has no column {unknown[0]}; it has {', '.join(filter(None, records[0]))}.")
    text = "\n".join(records[row - 1].get(field) or "" for field in fields)[slice(*passage or (None,))]
    if hashlib.sha256(text.encode()).hexdigest()[:HASH_LENGTH] != sha256[:HASH_LENGTH]:
        field = " and ".join(fields)
        raise ValueError(f"the {field} of row {row} in {path} is not the text that was labelled: its hash differs.")
    return text


@lru_cache(maxsize=64)
def _records(path: Path, modified: int) -> list[dict[str, str]]:
    """The file's records. `modified` is only there to expire the cache."""
    try:
        with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))
    except (OSError, EOFError, UnicodeDecodeError, csv.Error, zlib.error) as error:
        raise ValueError(f"cannot read {path} as gzipped UTF-8 CSV: {error}") from error
