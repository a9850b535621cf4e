"""Which of an export's other columns are kept as categories. A column that may identify people is not."""

import re

from comparand.reading.cells import as_label, is_code, is_figure, word_count
from comparand.reading.samples import Column

_NAMED_SO = {"kind", "device", "language", "brand", "model", "version"}
_NEVER = {"personal", "staff", "link", "id", "reply", "count", "date", "time", "text", "comment", "title", "body"}
_MOST_VALUES = 50
_CONTACT = re.compile(r"@|//|www\.|\d{5}|\d{3}[ .-]\d{3}|(?:\d+\.){3}\d|\d+ \w+ (?:st|street|rd|road|ave)\b", re.I)
# Ann Lee, 李明, ann_lee or ann84
_NAME = re.compile(r"[A-ZÀ-Þ]\S*(?: \S+){0,2} [A-ZÀ-Þ]\S*|[\u3400-\u9fff]{2,3}|[^\W\d]+[._*]+\w+|[^\W\d]{3,}\d+")


def as_category(cell: object) -> str | None:
    """A category's value; None for an empty cell, and for free text, an address or an id that strayed into it."""
    label = as_label(cell)
    if label is None or len(label) > 60 or word_count(label) > 6 or is_code(label) or _CONTACT.search(label):
        return None
    return label


def is_category(column: Column) -> bool:
    words, values = column.words, set(column.filled)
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
