"""Redacting e-mail addresses and phone numbers, one character for one, so that spans still hold."""

import re
from collections.abc import Callable, Iterable, Iterator

from comparand.text.markup import plain, without_surrogates

MASK = "•"

Stretch = tuple[int, int]

_INVISIBLE = r"\u00ad\u200b-\u200d\u2060\ufeff"
_SPACE = rf"[ \t\xa0\u2000-\u200a\u202f\u3000{_INVISIBLE}]"
_CJK = r"\u3040-\u9fff\uac00-\ud7a3"
# Chinese puts no space around an address, so its characters must not count as part of a Latin one.
_LETTER = r"[^\W\u2e80-\ud7ff]"
_LABEL = rf"(?:{_LETTER}|[{_INVISIBLE}-]){{1,63}}"
_AT = rf"{_SPACE}{{0,2}}(?:[@＠﹫]|[(\[{{] ?(?i:at|@) ?[)\]}}]){_SPACE}{{0,2}}"
_DOT_IN_WORDS = rf"(?:{_SPACE}?[(\[{{] ?(?i:dot|\.) ?[)\]}}]{_SPACE}?|{_SPACE}(?i:dot){_SPACE})"
_DOT = rf"(?:{_DOT_IN_WORDS}|{_SPACE}{{0,2}}[.．。]{_SPACE}{{0,2}})"
# An address with gaps is told from two sentences by its ending, so these include no common English word but "net".
_ENDING = rf"(?:(?i:com|org|edu|gov)|net|NET|info|co|io|uk|de|fr|es|nl|ru|cn|jp|br|au|ca)(?!{_LETTER})"
_TAIL = rf"(?:[.．]{_LETTER}{{2,24}}){{0,2}}"
_MAILBOX = r"(?i:gmail|googlemail|hotmail|protonmail|ymail)"
# Everything from the at sign on. The name before it is matched backwards, which keeps the search linear.
_DOMAIN = re.compile(
    rf"{_AT}(?:{_LABEL}{_DOT}){{1,4}}{_ENDING}{_TAIL}"
    rf"|(?:[@＠﹫]|%40)(?:{_LABEL}[.．]){{1,8}}{_LETTER}{{2,24}}"
    rf"|[@＠﹫][{_CJK}]{{1,20}}[.．。](?:中国|中國|公司|网络|{_ENDING}){_TAIL}"
    rf"|(?:{_AT}{_MAILBOX}|[@＠﹫](?i:yahoo|outlook|icloud|aol|qq(?![a-bd-z])))(?:[, ]{{0,2}}(?i:com)\b)?{_TAIL}"
    rf"|{_SPACE}(?i:at){_SPACE}(?:{_MAILBOX}{_DOT}|(?:{_LABEL}{_DOT_IN_WORDS}){{1,4}}){_ENDING}{_TAIL}"
)
_NAME_BACKWARDS = re.compile(rf"(?:{_LETTER}|[.+%'’{_INVISIBLE}-]|(?i: tod )){{1,64}}|[{_CJK}]{{1,6}}")
_LONGEST_NAME = 100
_MAY_HOLD_ADDRESS = re.compile(r"[@＠﹫]|%40|[(\[{] ?(?:at|dot) ?[)\]}]|\sdot\s|\sat\s\w+mail", re.IGNORECASE)

_NUMBER = re.compile(
    r"(?<!\d)(?:(?P<date>(?:(?:19|20)\d\d[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](?:19|20)\d\d)(?![-.]?\d))"
    rf"|(?:0\d{{2,4}} ?/ ?|[+＋]?[(（]?)\d(?:(?:{_SPACE}|[.·()（）‐-―−－-]){{0,3}}\d){{6,}})"
)
# Far quicker to look for than a whole number.
_MANY_DIGITS = re.compile(r"\d(?:\D{0,3}\d){6}")
_VERSION = re.compile(r"\d\d?\.(?:\d\.|\d\d\.\d\d?\.\d{3,}$|\d+\.\d\.|\d{1,8}$)[\d.]*")
_ROUND = re.compile(r"\d+0\D{1,3}\d+00|(?:(?:19|20)\d\d\D{0,3})+|[1-9]\d{0,3}0{4,}")
_PRICES = re.compile(r"[1-9]\d{1,2}000\D{1,3}[1-9]\d{1,2}000")
# It is searched for, as the run of digits may take in a neighbour: "555-0143. 5 stars".
_LOCAL = re.compile(r"(?<!\d)(?<!\d\.)\d{3,4}\D?\d{4}(?!\.?\d)")
_SURELY_DIALLED = 9


def redact(text: str) -> str:
    """`text` at the same length, with `MASK` over each address and phone number, also if written with entities.

    Any long number that is not a date, a version or a round figure counts, so order and card numbers go too.
    """
    return _masked(text, lambda form: (*_addresses(form), *_numbers(form)))


def redact_addresses(text: str) -> str:
    """`redact` for ids and file names, whose long numbers are no phone numbers."""
    return _masked(text, _addresses)


def redacted_part(text: str, start: int, end: int) -> str:
    """`redact(text)[start:end]`, without the work where that stretch can be no part of an address or a number."""
    if "&" in text or _MAY_HOLD_ADDRESS.search(text) or any(map(str.isdigit, text[start:end])):
        return redact(text)[start:end]
    return without_surrogates(text[start:end])


def _masked(text: str, find: Callable[[str], Iterable[Stretch]]) -> str:
    text = without_surrogates(text)
    # Both forms are searched: a tag can hold an address, and entities can spell one.
    stretches, decoded = list(find(text)), plain(text)
    if decoded.text != text:
        stretches += [(decoded.origin(start), decoded.origin(end)) for start, end in find(decoded.text)]
    if not stretches:
        return text
    characters = list(text)
    for start, end in stretches:
        characters[start:end] = MASK * (end - start)
    return "".join(characters)


def _addresses(text: str) -> Iterator[Stretch]:
    for domain in _DOMAIN.finditer(text) if _MAY_HOLD_ADDRESS.search(text) else ():
        before = text[max(domain.start() - _LONGEST_NAME, 0) : domain.start()]
        if name := _NAME_BACKWARDS.match(before[::-1]):
            yield domain.start() - name.end(), domain.end()


def _numbers(text: str) -> Iterator[Stretch]:
    if _MANY_DIGITS.search(text):
        yield from (match.span() for match in _NUMBER.finditer(text) if _dialled(match))


def _dialled(match: re.Match[str]) -> bool:
    number = match[0].lstrip("(（")
    if match["date"] or _VERSION.fullmatch(number) or _PRICES.fullmatch(number):
        return False
    if number[0] in "+＋" or sum(map(str.isdigit, number)) >= _SURELY_DIALLED:
        return True
    local = _LOCAL.search(number)
    return local is not None and not _ROUND.fullmatch(local[0])
