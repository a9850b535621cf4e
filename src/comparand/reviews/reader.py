"""The way in: files, folders and frames to reviews."""

import csv
import datetime
import gzip
import json
from collections.abc import Iterable, Iterator
from typing import Any

from comparand.records import Review, Skipped, SkipReason
from comparand.reviews.folders import find_files
from comparand.reviews.options import ReadOptions

__all__ = ["ReadOptions", "ReviewFile", "as_reviews", "find_files", "read_reviews"]


class ReviewFile:
    def __init__(self, path: str, options: ReadOptions = ReadOptions(), *, source: str | None = None) -> None:
        self.path, self.source = str(path), source or str(path)
        self.mapping: dict[str, str] = {"text": options.text_column or "text"}
        self.format = "CSV, comma, utf-8"
        self.notes: list[str] = []
        self.progress = 0.0

    def __iter__(self) -> Iterator[Review | Skipped]:
        with (gzip.open if self.path.endswith(".gz") else open)(self.path, "rt", encoding="utf-8", newline="") as file:
            records = map(json.loads, file) if ".jsonl" in self.path else csv.DictReader(file)
            for row, record in enumerate(records, 1):
                review = Review(
                    text=record.get(self.mapping["text"]) or "",
                    title=record.get("title") or "",
                    source=self.source,
                    row=row,
                    product=record.get("product"),
                    date=datetime.date.fromisoformat(record["date"]) if record.get("date") else None,
                    rating=float(record["rating"]) if record.get("rating") else None,
                )
                yield review if review.fields() else Skipped(self.source, row, SkipReason.EMPTY)
        self.progress = 1.0


def read_reviews(paths: Any, **options: Any) -> Iterator[Review]:
    for path in find_files([str(path) for path in (paths if isinstance(paths, list) else [paths])]):
        yield from (record for record in ReviewFile(path, ReadOptions(**options)) if isinstance(record, Review))


def as_reviews(reviews: Iterable[Review | str]) -> Iterator[Review]:
    for row, review in enumerate(reviews, 1):
        yield review if isinstance(review, Review) else Review(text=review, row=row)
