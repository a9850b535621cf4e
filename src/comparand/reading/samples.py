"""A column as the table's sample shows it."""

import datetime
import re
from collections.abc import Callable
from functools import cached_property

from comparand.reading.cells import as_label, is_wording, word_count
from comparand.reading.dates import DayAndMonth, read_date
from comparand.reading.tables import Table
from comparand.reading.vocabulary import words_of

_JUDGED_VALUES = 60
_GREETING = re.compile(
    r"(?:hi|hello|dear|hallo|liebe|hola|estimad[oa]|olá|prezad[oa]|bonjour|chère?)\b|尊敬的|亲爱的|您好"
    r"|(?:thanks?|thank you|(?:we are |we're )?(?:so )?sorry|vielen dank|gracias|obrigad[oa]|merci)\b"
    r".*\b(?:we|our|us|your|wir|ihre?|nous|votre|su|tu|sua?|seu)\b",
    re.IGNORECASE,
)


class Column:
    def __init__(self, table: Table, name: str) -> None:
        self._sample = table.sample
        self.name = name
        # A survey calls a column Q2, and gives its question in the next row.
        label = table.labels.get(name, "")
        self.label = label if label.endswith(("?", "？")) else name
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

    @cached_property
    def wording(self) -> float:
        """Words in an average cell, where repeats and figures count for nothing."""
        words = sum(word_count(value) for value in set(self.values) if is_wording(value))
        return words / max(len(self.values), 1)

    @cached_property
    def reads_as_replies(self) -> bool:
        return self.mostly(lambda value: _GREETING.match(value[:300]))
