"""A column as the table's sample shows it, and whether it is a category."""

import datetime
import re
from collections.abc import Callable
from functools import cached_property

from comparand.reading.cells import as_label, is_code, is_figure, is_name, is_wording, word_count
from comparand.reading.dates import DayAndMonth, read_date
from comparand.reading.names import is_question
from comparand.reading.tables import Table
from comparand.reading.vocabulary import words_of

_JUDGED_VALUES = 60
QUESTION_NUMBER = re.compile(r"[QV](?:ID)?\d[\d_.]*(?:TEXT)?")
_REPLY_VOICE = re.compile(
    r"(?:hi|hello|dear|hallo|liebe|hola|estimad[oa]|olá|prezad[oa]|bonjour|chère?)\b|尊敬的|亲爱的|您好"
    r"|(?:thanks?|thank you|(?:we are |we're )?(?:so )?sorry|vielen dank|gracias|obrigad[oa]|merci)\b"
    r".*\b(?:we|our|us|your|wir|ihre?|nous|votre|su|tu|sua?|seu)\b"
    r"|.*\b(?:(?:sorry|glad|happy) (?:to hear|you)|(?:thanks?|thank you|appreciate)(?: for)? (?:your|the) feedback"
    r"|our (?:team|engineers|support)|(?:contact|email|write to|tell) us)\b",
    re.IGNORECASE,
)

_NAMED_SO = {"kind", "device", "language", "brand", "model", "version"}
_NEVER = {"personal", "staff", "link", "id", "reply", "count", "date", "time", "text", "comment", "title", "body"}
_MOST_VALUES = 50
_CONTACT = re.compile(r"@|//|www\.|\d{5}|\d{3}[ .-]\d{3}|(?:\d+\.){3}\d|\d+ \w+ (?:st|street|rd|road|ave)\b", re.I)
# Ann Lee, 李明, ann_lee or ann84
_NAME = re.compile(r"[A-ZÀ-Þ]\S*(?: \S+){0,2} [A-ZÀ-Þ]\S*|[\u3400-\u9fff]{2,3}|[^\W\d]+[._*]+\w+|[^\W\d]{3,}\d+")


class Column:
    def __init__(self, table: Table, name: str, label: str | None = None) -> None:
        self._sample = table.sample
        self.name = name
        # A survey calls a column Q2, and gives its question in the next row.
        asked = table.labels.get(name)
        self.label = asked if asked and (is_question(asked) or QUESTION_NUMBER.fullmatch(name)) else label or name
        self.words = set(words_of(self.label))

    @cached_property
    def cells(self) -> list[str | None]:
        return [as_label(record.get(self.name)) for record in self._sample]

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_mostly_filled(self) -> bool:
        return 2 * len(self.filled) > len(self.cells)

    @cached_property
    def values(self) -> list[str]:
        """Some of the values that are not empty, from all over the sample."""
        return self.filled[:: len(self.filled) // _JUDGED_VALUES + 1]

    @cached_property
    def days(self) -> list[datetime.date | DayAndMonth | None]:
        return [read_date(cell or "") for cell in self.cells]

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(value)) for value in self.values) > len(self.values)

    def complements(self, other: "Column") -> bool:
        """Whether both have values, and never in the same record."""
        return bool(self.filled and other.filled) and not any(map(all, zip(self.cells, other.cells, strict=True)))

    @cached_property
    def wording(self) -> float:
        """Words in an average cell, where repeats and figures count for nothing, and a name in capitals as one."""
        words = sum(1 if is_name(value) else word_count(value) for value in set(self.values) if is_wording(value))
        return words / max(len(self.values), 1)

    @cached_property
    def reads_as_replies(self) -> bool:
        return self.mostly(lambda value: _REPLY_VOICE.match(value[:300]))


def as_category(cell: object) -> str | None:
    """A category's value; None for an empty cell, and for free text, an address or an id that strayed into it."""
    label = as_label(cell)
    if label is None or len(label) > 60 or word_count(label) > 6 or is_code(label) or _CONTACT.search(label):
        return None
    return label


def is_category(column: Column) -> bool:
    """Whether a column is kept for filters. One that may identify people is not."""
    words, values = column.words | set(words_of(column.name)), set(column.filled)
    is_named_so = bool(words & _NAMED_SO)
    # "Reviewer Country" and "categoryName" are categories. "Reviewer", "Name" and "Device Name" are not.
    if (
        words & _NEVER
        or (words & {"person", "name"} and not is_named_so)
        or ("name" in words and words & {"person", "device"})
    ):
        return False
    if not values or sum(as_category(value) is None or value[-1] in "!?。" for value in values) > len(values) / 5:
        return False
    if len(column.filled) >= 20 and len(values) > 0.9 * len(column.filled) and "device" not in words:
        return False
    if is_named_so or {value.lower() for value in values} <= {"true", "false", "yes", "no", "y", "n"}:
        return True
    repeats = len(values) <= min(_MOST_VALUES, len(column.filled) / 2)
    return repeats and not any(is_figure(value) or _NAME.fullmatch(value) or word_count(value) > 3 for value in values)
