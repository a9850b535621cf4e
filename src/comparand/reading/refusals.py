"""The limits on a file, and the wording for one that cannot be used."""

from collections.abc import Sequence

MAX_REVIEW = 200_000
"""Characters in a review's parts together. A longer review is skipped."""
MAX_RECORD = 8_000_000
"""Characters in one line or record, after decompression. A longer one ends the reading."""
MAX_DEPTH = 100
MAX_COLUMNS = 5_000


class UnusableError(Exception):
    """Why a file cannot be read, worded to follow its name ("is empty."), and the option that would help."""

    def __init__(self, cause: str, option: str | None = None) -> None:
        super().__init__(cause)
        self.option = option


def too_deep() -> UnusableError:
    return UnusableError(f"is nested more than {MAX_DEPTH} levels deep, which is the limit.")


def too_long() -> UnusableError:
    return UnusableError(f"has a line or record of more than {MAX_RECORD:,} characters, which is the limit.")


def cut_short(sign: str) -> UnusableError:
    return UnusableError(f"is cut short: {sign}. Download or export it again.")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 25) -> str:
    """Names from a file, fit for a message: few, short and without control characters."""
    shown = ["".join(char if char.isprintable() else " " for char in name[:60]) for name in names[:most]]
    return ", ".join(shown) + (f" and {len(names) - most} more" if len(names) > most else "")
