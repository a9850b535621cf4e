"""What a single cell holds, whichever format it came from."""

import datetime
import locale
import re
import unicodedata

_NULLS = frozenset({"", "-", "--", "—", "na", "n/a", "#n/a", "<na>", "nan", "nat", "nil", "none", "null", "\\n", "无"})
_FIGURE = re.compile(r"[-+]?\d[\d\s.,:/+\-TZE年月日]*+(?:[AP]M|UTC)?|true|false", re.IGNORECASE)
_QUANTITY = re.compile(r"\d+ ?[^\W\d]{1,8}(?: ago)?", re.ASCII)
_LINK = re.compile(r"(?:https?:)?//\S+|[\w.+-]+@[\w-]+\.[\w.]+|[\[{]\s*(?:[\]}]|['\"{].*[\]}])", re.DOTALL)
_CODE = re.compile(
    r"(?:id)?\d{6,}[xX]?|B0[0-9A-Z]{8}|[a-z]{2,3}(?:\.[A-Za-z]\w*){2,}|(?:com|org|net)\.\w+"
    r"|(?=\D*\d)[0-9a-fA-F-]{16,}|\d\.\d+E\+\d+"
)
_HAN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_SURROGATE = re.compile("[\ud800-\udfff]")

_NUMBER = re.compile(r"(?<![\d.,])(?<!^-)\d{1,3}(?:[.,]\d+)?(?:e[-+]?\d\d?)?(?![\d]|[.,]\d)")
_SCALE_FIRST = re.compile(r"\D*(5|7|10|100)(?![.,]?\d|e[-+]?\d)[^\d(/-]+(\d{1,3}(?:[.,]\d+)?)\D*")
_FULL_STAR = re.compile("[★⭐🌟]")
_NUMERALS = ["one ein une una uma 一", "two zwei deux dos duas 二 两", "three drei trois tres três 三"]
_NUMERALS += ["four vier quatre cuatro quatro 四", "five fünf cinq cinco 五"]
_WORDS = {word: number for number, words in enumerate(_NUMERALS, 1) for word in words.split()}
_WORDED = re.compile(r"(?:rated )?([^\W_]+?)(?:[ _-]?(?:star|stern|étoile|estrel).*|颗?星级?|分)?")

_LANGUAGE_CODES = {name[:2] for name in locale.locale_alias.values() if name[2:3] == "_"}
# Steam's names, ISO 639-2 and Android's old codes. The standard library knows most English names.
_LANGUAGE_NAMES = {
    "zh": "chinese schinese tchinese simplified traditional zho chi 中文 简体中文 繁體中文", "en": "eng",
    "pt": "brazilian por português", "es": "latam spa español", "fr": "fra fre français", "de": "deu ger",
    "ko": "koreana kor", "ja": "jpn 日本語", "it": "ita italiano", "nl": "nld dut nederlands", "ru": "rus", "he": "iw",
    "id": "in ind indonesian", "uk": "ukrainian", "vi": "vietnamese", "hi": "hindi", "no": "norwegian",
}  # fmt: skip
_LANGUAGES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in (code, *names.split())}


def as_text(cell: object) -> str:
    """A cell as its owner would type it: 7 for 7.0, and nothing for a missing value."""
    if isinstance(cell, str):
        # JSON can spell half of an emoji, which no file can then be written with.
        return cell if cell.isascii() else _SURROGATE.sub("\ufffd", cell)
    if cell is None:
        return ""
    if isinstance(cell, list):
        return "\n".join(as_text(item) for item in cell if item is not None)
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell)) if cell.is_integer() else str(cell)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace")
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def as_label(cell: object) -> str | None:
    """A short value such as a name or an id; None for the ways in which exports write that there is none."""
    text = as_text(cell).strip()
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
    return not (
        is_figure(text) or is_code(text) or _QUANTITY.fullmatch(text) or (len(text) < 2000 and _LINK.fullmatch(text))
    )


def is_name(text: str) -> bool:
    """Whether most words have a capital, as in "Deluxe Room with Balcony"."""
    return not text.isupper() and 3 * sum(word[0].isupper() for word in text[:1000].split()) > 2 * word_count(text)


def word_count(text: str) -> float:
    """Roughly the number of words at the start of a text, at two characters to a Chinese word."""
    start = text[:1000]
    return len(start.split()) + (0 if start.isascii() else max(0, len(_HAN.findall(start)) - 2) / 2)


def read_rating(text: str) -> float | None:
    """The number in "4,5", "4 out of 5 stars", "5つ星のうち4.0", "★★★★☆", "FIVE" or "五星", on its own scale."""
    if len(text) > 60 or text.startswith("#") or re.search(r"\d[-/.]\d+[-/.]\d", text):  # #DIV/0!, or a date
        return None
    text = unicodedata.normalize("NFKC", text.replace("½", ".5")).strip().lower()
    if stars := len(_FULL_STAR.findall(text)):
        if not re.search(r"(?<![.\d])\d", text):
            return stars + 0.5 * (".5" in text)
    elif (worded := _WORDED.fullmatch(text)) and worded[1] in _WORDS:
        return float(_WORDS[worded[1]])
    if scaled := _SCALE_FIRST.fullmatch(text):
        return min(float(number.replace(",", ".")) for number in scaled.groups())
    number = _NUMBER.search(text)
    return rating if number and (rating := float(number[0].replace(",", "."))) <= 100 else None


def read_language(text: str) -> str | None:
    """The ISO 639-1 code in "EN", "pt_BR", "zh-Hans", "German" or "schinese"."""
    name = re.split(r"[-_ (]", text.strip().lower())[0]
    code = _LANGUAGES.get(name) or (name if len(name) < 4 else locale.locale_alias.get(name, "").partition("_")[0])
    return code if code in _LANGUAGE_CODES else None
