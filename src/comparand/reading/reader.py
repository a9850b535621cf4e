"""The way in: files, folders, frames and strings to reviews."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from comparand.errors import InputError
from comparand.reading.conversion import Converter
from comparand.reading.folders import find_files
from comparand.reading.formats import open_table
from comparand.reading.frames import frame_library, frame_table
from comparand.reading.limits import MAX_REVIEW
from comparand.reading.options import ReadOptions
from comparand.reading.tables import Tally, UnusableError, listed
from comparand.records import Review, Skipped, SkipReason

__all__ = ["ReadOptions", "ReviewFile", "as_reviews", "find_files", "read_reviews"]

logger = logging.getLogger(__name__)

StrPath = str | os.PathLike[str]
_NO_OPTIONS = ReadOptions()


class ReviewFile:
    """A file of reviews in any supported format.

    Opening inspects its head. Each iteration streams it anew, and gives a `Review` or a `Skipped` for every data
    record. Both raise `InputError`, with the file's name and the cause, for a file that cannot be used.

    Attributes:
        source: What the reviews and messages call the file: by default its path as given.
        format: How it is read, such as "CSV, semicolon, windows-1252".
        mapping: The column chosen for each role that has one.
        notes: What the user should know about the reading. Complete once an iteration has ended.
    """

    def __init__(self, path: StrPath, options: ReadOptions = _NO_OPTIONS, *, source: str | None = None) -> None:
        self.path = os.fspath(path)
        self.source = self.path if source is None else source
        with self._naming_the_file():
            table = open_table(Path(path), options)
            self._converter = Converter(table, options, self.source)
            if not self._converter.has_text():
                columns = listed(list(self._converter.mapping.values())[:1])
                raise UnusableError(f"has no review text in column {columns}. If it is in another, give --text-column.")
        self.format = table.format
        self.mapping = self._converter.mapping
        self.notes = list(self._converter.notes)
        self._tally = Tally()

    @property
    def progress(self) -> float:
        """The share of the file that the latest iteration has consumed, from 0 to 1."""
        return self._tally.progress

    def __iter__(self) -> Iterator[Review | Skipped]:
        self._tally = Tally()
        return self._records(self._tally)

    def _records(self, tally: Tally) -> Iterator[Review | Skipped]:
        notes = list(self._converter.notes)
        with self._naming_the_file():
            yield from self._converter.records(tally, notes)
        self.notes = notes

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except UnusableError as error:
            raise InputError(f"{'Standard input' if self.source == '-' else self.source} {error}") from error


def read_reviews(
    paths: StrPath | Iterable[StrPath],
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    day_first: bool | None = None,
    text_column: str | None = None,
    title_column: str | None = None,
    pros_column: str | None = None,
    cons_column: str | None = None,
    product_column: str | None = None,
    date_column: str | None = None,
    rating_column: str | None = None,
    id_column: str | None = None,
    version_column: str | None = None,
) -> Iterator[Review]:
    """Stream the reviews in a file, a folder, or several of either.

    The format, encoding and columns are worked out from each file, and the keywords override that: a column by its
    header or 1-based number, or "none" for no column. Records that are empty, malformed or too long are logged and
    left out. A file that cannot be used raises `InputError`.
    """
    options = ReadOptions(
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        sheet=sheet,
        day_first=day_first,
        text_column=text_column,
        title_column=title_column,
        pros_column=pros_column,
        cons_column=cons_column,
        product_column=product_column,
        date_column=date_column,
        rating_column=rating_column,
        id_column=id_column,
        version_column=version_column,
    )
    given = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if frame_library(paths) or not all(isinstance(path, str | os.PathLike) for path in given):
        raise InputError(f"read_reviews takes a path or a list of paths, not {type(paths).__name__}.")
    files = [ReviewFile(path, options) for path in find_files([os.fspath(path) for path in given])]
    return (review for file in files for review in _reviews_of(file))


def as_reviews(reviews: object) -> Iterator[Review]:
    """The reviews in a pandas or polars frame, or in an iterable of `Review` or `str`.

    Whatever has no row gets its 1-based position. Missing, empty and overlong texts are logged and left out.
    """
    if frame_library(reviews):
        try:
            converter = Converter(frame_table(reviews), _NO_OPTIONS, None)
        except UnusableError as error:
            cause = str(error).rpartition(". ")[0]
            raise InputError(f'The frame {cause}. Keep one column of reviews, and name it "text".') from error
        return _reviews_of_frame(converter)
    if isinstance(reviews, str | os.PathLike):
        raise InputError("Give a list of reviews: [text] for a single one, or comparand.read_reviews(path) for a file.")
    if not isinstance(reviews, Iterable) or isinstance(reviews, bytes | Mapping):
        raise InputError(f"Give reviews as strings, Review objects or a DataFrame, not {type(reviews).__name__}.")
    return _logging_skips((_as_record(item, row) for row, item in enumerate(reviews, 1)), "reviews")


def _as_record(item: object, row: int) -> Review | Skipped:
    if isinstance(item, str):
        review = Review(text=str(item), row=row)
    elif isinstance(item, Review):
        review = item if item.row else replace(item, row=row)
    elif item is None or (isinstance(item, float) and item != item) or type(item).__name__ == "NAType":
        review = Review(row=row)
    else:
        raise InputError(f"Review {row} is of type {type(item).__name__}. Give a string or a Review.")
    size = sum(map(len, review.fields().values()))
    if 0 < size <= MAX_REVIEW:
        return review
    return Skipped(review.source, review.row, SkipReason.TOO_LONG if size else SkipReason.EMPTY)


def _reviews_of(file: ReviewFile) -> Iterator[Review]:
    logger.info("%s: %s; columns %s", file.source, file.format, file.mapping)
    yield from _logging_skips(file, file.source)
    for note in file.notes:
        logger.warning("%s: %s", file.source, note)


def _reviews_of_frame(converter: Converter) -> Iterator[Review]:
    logger.info("frame: columns %s", converter.mapping)
    notes: list[str] = []
    yield from _logging_skips(converter.records(Tally(), notes), "frame")
    for note in notes:
        logger.warning("frame: %s", note)


def _logging_skips(records: Iterable[Review | Skipped], name: str) -> Iterator[Review]:
    skipped: Counter[SkipReason] = Counter()
    for record in records:
        if isinstance(record, Review):
            yield record
        else:
            skipped[record.reason] += 1
            logger.info("%s: skipped row %d: %s", name, record.row, record.detail or record.reason)
    if skipped:
        # Ratings without a text are everyday, and no cause for a warning.
        level = logging.INFO if skipped.keys() == {SkipReason.EMPTY} else logging.WARNING
        logger.log(level, "%s: skipped %s", name, ", ".join(f"{count} {reason}" for reason, count in skipped.items()))
