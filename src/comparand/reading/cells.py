"""What a single cell holds, whichever format it came from."""

import datetime
import re

_NULLS = frozenset({"", "-", "--", "—", "na", "n/a", "#n/a", "<na>", "nan", "nat", "nil", "none", "null", "\\n", "无"})
_FIGURE = re.compile(r"[-+]?\d[\d\s.,:/+\-TZE年月日]*+(?:[AP]M|UTC)?|true|false", re.IGNORECASE)
_LINK = re.compile(r"(?:https?:)?//\S+|[\w.+-]+@[\w-]+\.[\w.]+|[\[{]\s*(?:[\]}]|['\"{].*[\]}])", re.DOTALL)
_CODE = re.compile(
    r"(?:id)?\d{6,}[xX]?|B0[0-9A-Z]{8}|[a-z]{2,3}(?:\.[A-Za-z]\w*){2,}|(?:com|org|net)\.\w+"
    r"|(?=\D*\d)[0-9a-fA-F-]{16,}|\d\.\d+E\+\d+"
)
_HAN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")


def as_text(cell: object) -> str:
    """A cell as its owner would type it: 7 for 7.0, and nothing for a missing value."""
    if isinstance(cell, str):
        return cell
    if cell is None:
        return ""
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell)) if cell.is_integer() else str(cell)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace")
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def as_label(cell: object) -> str | None:
    """A short value such as a name or an id; None for the ways in which exports write that there is none."""
    text = (cell if isinstance(cell, str) else as_text(cell)).strip()
    return None if len(text) < 5 and text.lower() in _NULLS else text


def as_id(cell: object) -> str | None:
    """An id, without the ".0" that it gains from a column of floats."""
    label = as_label(cell)
    return label[:-2] if label and label.endswith(".0") and label[:-2].isdigit() else label


def is_figure(text: str) -> bool:
    """Whether the text is a number, a date in digits or a truth value."""
    return len(text) < 40 and _FIGURE.fullmatch(text.strip()) is not None


def is_code(text: str) -> bool:
    """Whether the text is an identifier such as an ASIN, an app id or a UUID."""
    return len(text) < 200 and _CODE.fullmatch(text) is not None


def is_wording(text: str) -> bool:
    """Whether a person may have written the text."""
    return not (is_figure(text) or is_code(text) or (len(text) < 2000 and _LINK.fullmatch(text)))


def word_count(text: str) -> float:
    """Roughly the number of words at the start of a text, at two characters to a Chinese word."""
    start = text[:1000]
    return len(start.split()) + (0 if start.isascii() else max(0, len(_HAN.findall(start)) - 2) / 2)
