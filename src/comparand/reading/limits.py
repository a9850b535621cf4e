"""How much the readers accept, and how much they look at before choosing a reading."""

MAX_REVIEW = 200_000
"""Characters in a review's parts together. A longer review is skipped."""

MAX_RECORD = 8_000_000
"""Characters in one line or record, after decompression. A longer one ends the reading."""

MAX_DEPTH = 100
"""Levels of JSON or XML nesting."""

MAX_COLUMNS = 5_000

HEAD_CHARS = 1_000_000
HEAD_RECORDS = 500
