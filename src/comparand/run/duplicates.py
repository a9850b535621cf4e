"""Which reviews repeat an earlier one, in memory that does not grow with their number."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from comparand.errors import ComparandError
from comparand.records import Review

# Shorter texts repeat because different people write the same words.
SHORTEST_COPY = 100


class Print(NamedTuple):
    """What tells whether a review is a duplicate: digests of its id with its text, and of its text if that is long."""

    position: int
    source: str | None
    row: int
    product: str | None
    identified: str | None
    long_text: str | None


def print_of(position: int, review: Review) -> Print | None:
    """None for a review that can neither repeat nor be repeated: a short one with no id."""
    text = review.text if review.text.strip() else "\n".join(review.fields().values())
    identified = _digest(review.review_id, text).hex() if review.review_id else None
    long_text = _digest(None, text).hex() if len(text) >= SHORTEST_COPY else None
    if identified or long_text:
        return Print(position, review.source, review.row, review.product, identified, long_text)
    return None


class Seen:
    """The reviews met so far. `product_of` gives the product that a value of the product column stands for."""

    def __init__(self, database: sqlite3.Connection, product_of: Callable[[str | None], str | None]) -> None:
        self._database = database
        self._product_of = lru_cache(maxsize=2**14)(product_of)
        self._sources: list[str | None] = []

    def repeats(self, prints: Sequence[Print]) -> dict[int, str]:
        """Take in the next reviews. For the position of each that repeats an earlier one, says which."""
        repeats: dict[int, str] = {}
        for each in prints:
            if not self._sources or self._sources[-1] != each.source:
                self._sources.append(each.source)
            if each.identified and (first := self._first(bytes.fromhex(each.identified), each.row)):
                repeats[each.position] = f"same id and text as {first}"
            if each.long_text:
                key = _digest(self._product_of(each.product), each.long_text)
                if first := self._first(key, each.row):
                    repeats.setdefault(each.position, f"same product and text as {first}")
        self._database.commit()
        return repeats

    def _first(self, key: bytes, row: int) -> str | None:
        place = (key, len(self._sources) - 1, row)
        if self._database.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", place).rowcount:
            return None
        source, row = self._database.execute("SELECT source, row FROM seen WHERE key = ?", (key,)).fetchone()
        return f"row {row} of {self._sources[source]}"


@contextmanager
def remembering(path: Path, product_of: Callable[[str | None], str | None]) -> Iterator[Seen]:
    """An empty `Seen`, in a scratch database at `path`."""
    path.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path)) as database:
            # The database is thrown away after a kill, so it needs no journal.
            database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;"
                "PRAGMA cache_size = -16000;"
                "CREATE TABLE seen (key BLOB PRIMARY KEY, source INTEGER, row INTEGER) WITHOUT ROWID;"
            )
            yield Seen(database, product_of)
    except sqlite3.Error as error:
        raise ComparandError(f"Cannot keep track of duplicates in {path.parent}: {error}.") from error
    finally:
        path.unlink(missing_ok=True)


def _digest(label: str | None, text: str) -> bytes:
    return blake2b(f"{label!r}{text}".encode(errors="surrogatepass"), digest_size=16).digest()
