"""Redacting e-mail addresses and phone numbers, one character for one, so that spans still hold."""

import re

from comparand.text.markup import without_surrogates

MASK = "•"

# Chinese puts no space before an address, so its characters must not count as part of one.
_LETTER = r"[^\W\u2e80-\ud7ff]"
_EMAIL = re.compile(
    rf"(?:{_LETTER}|[.+%'-]){{1,64}}(?:[@＠]|&#0?64;)(?:(?:{_LETTER}|-){{1,63}}[.．])+{_LETTER}{{2,24}}"
)
_NUMBER = re.compile(
    r"(?<!\d)(?:(?P<date>(?:(?:19|20)\d\d[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](?:19|20)\d\d)(?![-.]?\d))"
    r"|[+＋]?[(（]?\d(?:[ \xa0\u3000.()（）‐-―－-]{0,3}\d){6,})"
)
# Far quicker to look for than a whole number.
_MANY_DIGITS = re.compile(r"\d(?:\D{0,3}\d){6}")
_VERSION = re.compile(r"\d\d?\.(?:\d\.|\d\d\.\d\d?\.\d{3,}$|\d+\.\d\.|\d+$)[\d.]*")
_ROUND = re.compile(r"\d+0\D{1,3}\d+00|(?:(?:19|20)\d\d\D{0,3})+|[1-9]\d{0,3}0{4,}")
_PRICES = re.compile(r"[1-9]\d{1,2}000\D{1,3}[1-9]\d{1,2}000")
_LOCAL = re.compile(r"\d{3,4}\D?\d{4}")
_SURELY_DIALLED = 9


def redact(text: str) -> str:
    """`text` at the same length, with `MASK` over each address and phone number.

    Any long number that is not a date, a version or a round figure counts, so order and card numbers go too.
    """
    text = without_surrogates(text)
    if _may_hold_address(text):
        text = _EMAIL.sub(lambda match: MASK * len(match[0]), text)
    if not _MANY_DIGITS.search(text):
        return text
    return _NUMBER.sub(lambda match: MASK * len(match[0]) if _dialled(match) else match[0], text)


def _may_hold_address(text: str) -> bool:
    return "@" in text or "＠" in text or "64;" in text


def redacted_part(text: str, start: int, end: int) -> str:
    """`redact(text)[start:end]`, without the work where that stretch can be no part of an address or a number."""
    if _may_hold_address(text) or any(map(str.isdigit, text[start:end])):
        return redact(text)[start:end]
    return without_surrogates(text[start:end])


def _dialled(match: re.Match[str]) -> bool:
    number = match[0].lstrip("(（")
    if match["date"] or _VERSION.fullmatch(number) or _PRICES.fullmatch(number):
        return False
    if number[0] in "+＋" or sum(map(str.isdigit, number)) >= _SURELY_DIALLED:
        return True
    return bool(_LOCAL.fullmatch(number)) and not _ROUND.fullmatch(number)
