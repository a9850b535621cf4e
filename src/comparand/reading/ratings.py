"""Ratings as people and sites write them."""

import re
import unicodedata

_NUMBER = re.compile(r"(?<![\d.,])(?<!^-)\d{1,3}(?:[.,]\d+)?(?![\d]|[.,]\d)")
_FULL_STAR = re.compile("[★⭐🌟]")
_WORDED = re.compile(r"(one|two|three|four|five|[一二两三四五])(?:[ _-]?stars?\b.*|颗?星级?|分)?")
_WORDS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "一": 1, "二": 2, "两": 2, "三": 3, "四": 4, "五": 5}
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_HIGHEST = 100


def read_rating(text: str) -> float | None:
    """The number in "4,5", "5.0 out of 5 stars", "4/5", "★★★★☆", "FIVE" or "五星", on its own scale."""
    if len(text) > 60 or text.startswith("#"):  # a spreadsheet's error, such as #DIV/0!
        return None
    text = unicodedata.normalize("NFKC", text.replace("½", ".5")).strip().lower()
    if stars := len(_FULL_STAR.findall(text)):
        if not re.search(r"(?<![.\d])\d", text):
            return stars + 0.5 * (".5" in text)
    elif worded := _WORDED.fullmatch(text):
        return float(_WORDS[worded[1]])
    number = None if _DATE.search(text) else _NUMBER.search(text)
    rating = float(number[0].replace(",", ".")) if number else None
    return rating if rating is not None and rating <= _HIGHEST else None
