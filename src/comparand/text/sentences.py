"""Splitting a review into sentences, as offsets into text that is never changed."""

import re
from collections.abc import Container, Iterator

import sentencex

from comparand.text.language import language_of
from comparand.text.markup import without_surrogates

# A run-on is cut into pieces of at most this many characters, which the encoder reads whole.
LONGEST = {"en": 320, "zh": 100}

# What reviewers use as an end of sentence and a splitter for edited prose does not know: line breaks, block tags,
# and a stop with no space after it ("drains fast.Returned it") or before a lower-case word.
_BREAK = re.compile(
    r"(?P<dropped>[\n\r\v\f\x85\u2028\u2029]+|</?(?i:br|p|div|li)\s{0,3}/?>|&lt;(?i:br)\s?/?&gt;)"
    r"|[。！？]+[”’」）]?"
    r"|(?<=[a-zß-ÿ]{3})[.!?]{1,9}(?=[A-ZÀ-Ý][a-zß-ÿ]|[IÀÉ][ '’]|[CJL]['’]|[¿¡])"
    r"|(?<=[a-zß-ÿ]{4})(?<!prox)\.(?= {1,3}[a-zß-ÿ])"
    r"|(?<=[\u4e00-\u9fff])[!?]+"
)
# A stop that ends no sentence in Spanish, Portuguese, French or German. The language is not yet known, so none of
# these is an English word.
_ABBREVIATION = re.compile(
    r"\b(?:aprox|av|bspw|bzgl|bzw|ee|ej|env|evtl|ggf|inkl|mtl|p\. ?ex|sra|srta|usw|uu|vgl|zzgl"
    r"|(?:ab|beim|bis|dem|den|der|seit|vom|zum|zur) \d\d?(?:\.\d\d?)?"
    r"|(?:am|im) \d\d?(?=\. (?:jan|feb|mär|apr|mai|jun|jul|aug|sep|okt|nov|dez|tag|monat|jahr))"
    r"|am \d\d?\.\d\d?)\.",
    re.IGNORECASE,
)
_INNER_STOP = re.compile(r"[.!?]\S?\s")
_PAUSES = (re.compile(r"[.!?;；…]+"), re.compile(r"[,，、]"), re.compile(r"\s"))
_WORD = re.compile(r"\w")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The `(start, end)` of each sentence, in order. Every letter and digit outside a line-break tag is in one."""
    text = without_surrogates(text)
    abbreviated = {match.end() for match in _ABBREVIATION.finditer(text)}
    return [
        piece
        for block in _blocks(text, abbreviated)
        for sentence in _sentences(text, *block, abbreviated)
        for piece in _pieces(text, *sentence)
        if _WORD.search(text, *piece)
    ]


def _blocks(text: str, abbreviated: Container[int]) -> Iterator[tuple[int, int]]:
    start = 0
    for match in _BREAK.finditer(text):
        if match.end() not in abbreviated:
            yield start, match.start() if match["dropped"] else match.end()
            start = match.end()
    yield start, len(text)


def _sentences(text: str, start: int, end: int, abbreviated: Container[int]) -> Iterator[tuple[int, int]]:
    if _INNER_STOP.search(text, start, end):
        cursor = start
        for sentence in sentencex.segment("en", text[start:end]):
            found = text.find(sentence, cursor, end)
            if found >= 0:
                cursor = found + len(sentence)
                if found + len(sentence.rstrip()) not in abbreviated:
                    yield start, cursor
                    start = cursor
    yield start, end


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut a run-on at the last of its strongest pauses that fits."""
    while end - start > LONGEST["zh"]:
        longest = LONGEST[language_of(text[start : min(end, start + LONGEST["en"])])]
        if end - start <= longest:
            break
        cut = start + longest
        for pause in _PAUSES:
            if found := list(pause.finditer(text, start + longest // 3, cut)):
                cut = found[-1].end()
                break
        yield _trimmed(text, start, cut)
        start = cut
    yield _trimmed(text, start, end)


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end].lstrip()
    start = end - len(piece)
    return start, start + len(piece.rstrip())
