"""The way in: files, folders, frames and strings to reviews."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from comparand.errors import InputError
from comparand.reading.cells import as_text
from comparand.reading.conversion import ReviewTable
from comparand.reading.folders import find_files
from comparand.reading.formats import open_table
from comparand.reading.frames import as_record, frame_table, is_frame
from comparand.reading.options import ReadOptions
from comparand.reading.refusals import UnusableError
from comparand.reading.tables import HEAD_RECORDS
from comparand.records import Review, Skipped, SkipReason

__all__ = ["Preview", "ReadOptions", "ReviewFile", "as_reviews", "find_files", "preview", "read_reviews"]

logger = logging.getLogger(__name__)

StrPath = str | os.PathLike[str]
_NO_OPTIONS = ReadOptions()


class ReviewFile(ReviewTable):
    """A file of reviews in any supported format.

    Opening and iterating raise `InputError`, with the file's name and the cause, for a file that cannot be used.

    Args:
        source: What the reviews and messages call the file: by default its path as given.
        among_others: Whether it is one of several. Then it may be an empty page, or a month with only ratings.

    Attributes:
        lack_of_text: For a file that is accepted only among others, the error that it would raise alone.
    """

    def __init__(
        self,
        path: StrPath,
        options: ReadOptions = _NO_OPTIONS,
        *,
        source: str | None = None,
        among_others: bool = False,
    ) -> None:
        source = os.fspath(path) if source is None else source
        with _naming(source):
            super().__init__(open_table(Path(path), options), options, source)
            lack = self.why_no_text()
            if lack and not (among_others and (self.mapping.keys() & {"text", "rating"} or not self.table.sample)):
                raise lack
        self.lack_of_text = lack and _named(source, lack)
        if lack:
            self.choice.notes.append(f"It {lack}")

    def __iter__(self) -> Iterator[Review | Skipped]:
        with _naming(self.source):
            yield from super().__iter__()


@dataclass(frozen=True, slots=True)
class Preview:
    """How a file would be read.

    Attributes:
        format: Such as "CSV, semicolon, windows-1252", with the encoding of a text file.
        columns: All the file's columns.
        rows: Its first records, each with a cell for every column.
        mapping: The column chosen for each role that has one.
        categories: The columns that are kept as categories.
        error: Why no column can be read as the review, if so. The columns and rows are given all the same.
    """

    format: str
    columns: list[str]
    rows: list[list[str]]
    mapping: dict[str, str]
    categories: list[str]
    notes: list[str]
    error: InputError | None = None


def preview(path: StrPath, options: ReadOptions = _NO_OPTIONS, *, source: str | None = None, rows: int = 5) -> Preview:
    """How a file would be read, with its first `rows` records. Raises `InputError` if it gives no table at all."""
    source = os.fspath(path) if source is None else source
    with _naming(source):
        table = open_table(Path(path), options)
        cells = [[as_text(record.get(name)) for name in table.columns] for record in table.sample[:rows]]
        try:
            reviews = ReviewTable(table, options, source)
        except UnusableError as error:
            return Preview(table.format, table.columns, cells, {}, [], table.notes, _named(source, error))
        list(islice(reviews, HEAD_RECORDS))  # for the notes on their values
        refusal = _named(source, lack) if (lack := reviews.why_no_text()) else None
    return Preview(
        table.format, table.columns, cells, reviews.mapping, reviews.choice.categories, reviews.notes, refusal
    )


def _named(source: str | None, error: UnusableError) -> InputError:
    return InputError(f"{'Standard input' if source == '-' else source} {error}", option=error.option)


@contextmanager
def _naming(source: str | None) -> Iterator[None]:
    try:
        yield
    except UnusableError as error:
        raise _named(source, error) from error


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
    options = ReadOptions(**{name: value for name, value in locals().items() if name != "paths"})
    given = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if is_frame(paths) or not all(isinstance(path, str | os.PathLike) for path in given):
        raise InputError(f"read_reviews takes a path or a list of paths, not {type(paths).__name__}.")
    found = find_files([os.fspath(path) for path in given])
    files = [ReviewFile(path, options, among_others=len(found) > 1) for path in found]
    if files and all(file.lack_of_text for file in files) and (error := files[0].lack_of_text):
        raise error
    return (review for file in files for review in _reviews_of(file, str(file.source)))


def as_reviews(reviews: object) -> Iterator[Review]:
    """The reviews in a pandas or polars frame, or in an iterable of `Review` or `str`.

    Whatever has no row gets its 1-based position. Missing, empty and overlong texts are logged and left out.
    """
    if is_frame(reviews):
        try:
            frame = ReviewTable(frame_table(reviews), _NO_OPTIONS, None)
            if frame.table.sample and not frame.worded and (lack := frame.why_no_text()):
                raise lack
        except UnusableError as error:
            raise InputError(f'The frame {error} Keep one column of reviews, and name it "text".') from error
        return _reviews_of(frame, "frame")
    if isinstance(reviews, str | os.PathLike):
        raise InputError("Give a list of reviews: [text] for a single one, or comparand.read_reviews(path) for a file.")
    if not isinstance(reviews, Iterable) or isinstance(reviews, bytes | Mapping):
        raise InputError(f"Give reviews as strings, Review objects or a DataFrame, not {type(reviews).__name__}.")
    return _logging_skips((as_record(item, row) for row, item in enumerate(reviews, 1)), "reviews")


def _reviews_of(table: ReviewTable, name: str) -> Iterator[Review]:
    logger.info("%s: %s; columns %s", name, table.format, table.mapping)
    yield from _logging_skips(table, name)
    for note in table.notes:
        logger.warning("%s: %s", name, note)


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
