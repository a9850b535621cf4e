"""Printing to a terminal without letting review text act on it."""

import logging
import re

from rich.console import Console
from rich.text import Text

messages = Console(stderr=True, highlight=False, soft_wrap=True)

# Control characters but tab and newline, the marks that reorder text, and what UTF-8 cannot encode.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object) -> Text:
    """`text` with no escape code and no rich markup in force."""
    return Text(_ACTIVE.sub("\ufffd", str(text)))


def with_flags(note: str) -> str:
    """A reader's note, with "the text-column option" worded as its flag."""
    return re.sub(r"\bthe ([a-z-]+) option\b", r"--\1", note)


class MessageHandler(logging.Handler):
    """Shows the library's log above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        messages.print(
            safe(with_flags(record.getMessage())), style="yellow" if record.levelno >= logging.WARNING else None
        )
