"""Records to the rows of the stored tables, and reviews back."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any

from comparand.judging.results import JudgedReview
from comparand.records import Comparison, Reason, Review, Skipped, SkipReason, Span, Verdict
from comparand.store.database import Connection, Row, tuples
from comparand.store.schema import JUDGED_TABLES, LONGEST_LABEL, SPANS
from comparand.text.markup import own_words
from comparand.text.redaction import redacted_part
from comparand.text.sentences import split_sentences

REVIEW_FIELDS = (
    *("text", "title", "pros", "cons", "source", "row", "review_id"),
    *("product", "date", "rating", "version", "language", "categories"),
)
_LINE_FIELDS = ("field", "preference", "against", "rival", "preferred", "explicit", "switch", "confidence")
_VERDICT_FIELDS = ("against", "rival", "preferred", "switch", "confidence", "judge")
_LONGEST_QUOTE = 1_000
# A field, and a start and an end in it.
_Place = tuple[str, int, int]


def review_row(key: int, source_number: int, record: Review | Skipped) -> Row:
    row: Row = {"review": key, "source_number": source_number, "source": record.source, "row": record.row}
    if isinstance(record, Skipped):
        return row | {"skip_reason": record.reason, "skip_detail": record.detail}
    fields = record.fields().values()
    # Title, pros and cons tell duplicates apart only in a review that has no text.
    text = record.text if record.text.strip() else "\n".join(fields)
    return {
        **{name: getattr(record, name) for name in REVIEW_FIELDS},
        **row,
        "categories": dict(record.categories),
        "characters": sum(map(len, fields)),
        "digest": blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest(),
        "digest_characters": len(text),
        "sample_key": zlib.crc32(f"{record.row}{record.title}{record.text[:200]}".encode(errors="replace")),
    }


def read_records(connection: Connection, table: str = "stored.reviews") -> Iterator[tuple[int, Review | Skipped]]:
    """The rows of `table`, which has the columns of `reviews`, as keys and records."""
    columns = ", ".join(f'"{name}"' for name in REVIEW_FIELDS)
    query = f"SELECT review, skip_reason, skip_detail, {columns} FROM {table} ORDER BY review"
    for key, reason, detail, *values in tuples(connection, query):
        fields: dict[str, Any] = dict(zip(REVIEW_FIELDS, values, strict=True))
        yield key, Skipped(fields["source"], fields["row"], SkipReason(reason), detail) if reason else Review(**fields)


class JudgedRows:
    """The rows that judging gives, by table."""

    def __init__(self) -> None:
        self.tables: dict[str, list[Row]] = {table: [] for table in JUDGED_TABLES}

    def skip(self, key: int, skipped: Skipped, product: str | None) -> None:
        row = {"review": key, "product": product, "skip_reason": skipped.reason, "skip_detail": skipped.detail}
        self.tables["outcomes"].append(row)

    def add(self, key: int, judged: JudgedReview) -> None:
        review = judged.review
        outcome = {"product": review.product, "language": judged.language, "unlisted": _unlisted(judged)}
        self.tables["outcomes"].append({"review": key, **outcome, "likelihood": judged.likelihood})
        numbers = {(each.against, each.rival): number for number, each in enumerate(judged.verdicts)}
        for position, line in enumerate(judged.comparisons):
            number = numbers.get((line.against, line.rival)) if line.against else None
            reasons = () if number is None else judged.verdicts[number].reasons
            place = {"review": key, "verdict": number, "position": position}
            self.tables["comparisons"].append(place | _line_row(review, line, reasons))
        for number, verdict in enumerate(judged.verdicts):
            lines = lines_of(judged, verdict)
            place = {"review": key, "verdict": number}
            self.tables["verdicts"].append(place | _verdict_row(review, verdict, lines))
            self.tables["reasons"] += (
                place | {"position": position} | _reason_row(judged, verdict, reason, lines)
                for position, reason in enumerate(verdict.reasons)
            )


def lines_of(judged: JudgedReview, verdict: Verdict) -> list[Comparison]:
    return [line for line in judged.comparisons if (line.against, line.rival) == (verdict.against, verdict.rival)]


def _line_row(review: Review, line: Comparison, reasons: Sequence[Reason]) -> Row:
    spans = {
        name: {"text": span.text, "start": span.start, "end": span.end, "parts": span.parts or None}
        for name in SPANS
        if (span := getattr(line, name))
    }
    label = _phrase(review, line.field, line.mention)[:LONGEST_LABEL] if line.mention else None
    at = line.aspect or line.opinion
    learned = next(
        (r.topic for r in reasons if at and r.field == line.field and r.start < at.end and at.start < r.end), None
    )
    return {**{name: getattr(line, name) for name in _LINE_FIELDS}, **spans, "label": label, "learned": learned}


def _verdict_row(review: Review, verdict: Verdict, lines: Sequence[Comparison]) -> Row:
    sentences = {(line.field, line.sentence.start, line.sentence.end) for line in lines}
    quote = _quote(review, sentences | set(_sentences_of(review, verdict.reasons)))
    if len(quote) > _LONGEST_QUOTE:
        quote = _quote(review, sentences)
    spellings = dict.fromkeys(line.mention.text for line in lines if line.mention and verdict.rival)
    return {
        **{name: getattr(verdict, name) for name in _VERDICT_FIELDS},
        "spellings": list(spellings) or [verdict.rival or ""],
        "sentences": max(len(sentences), 1),
        "quote": quote if len(quote) <= _LONGEST_QUOTE else quote[:_LONGEST_QUOTE] + "…",
    }


def _sentences_of(review: Review, reasons: Iterable[Reason]) -> Iterator[_Place]:
    for reason in reasons:
        spans = split_sentences(own_words(getattr(review, reason.field)))
        yield from ((reason.field, start, end) for start, end in spans if start < reason.end and reason.start < end)


def _quote(review: Review, places: Collection[_Place]) -> str:
    """The sentences in the review's order, with an ellipsis where words are left out."""
    passages: list[str] = []
    for field, text in review.fields().items():
        spans: list[tuple[int, int]] = []
        for start, end in sorted(place[1:] for place in places if place[0] == field):
            if spans and not text[spans[-1][1] : start].strip():
                first, last = spans.pop()
                start, end = first, max(end, last)
            spans.append((start, end))
        passages += (redacted_part(text, start, end) for start, end in spans)
    return " … ".join(passages)


def _reason_row(judged: JudgedReview, verdict: Verdict, reason: Reason, lines: Sequence[Comparison]) -> Row:
    """A reason that is a line's aspect, or its opinion where it has none, takes that line's winner and mention."""
    span, from_line = Span(reason.text, reason.start, reason.end), Row(implied=False)
    for line in lines:
        stated = line.aspect or line.opinion
        if stated and (line.field, stated.start, stated.end) == (reason.field, reason.start, reason.end):
            span = stated
            from_line = {
                "implied": line.aspect is None,
                "preferred": None if line.preferred == verdict.preferred else line.preferred,
                "spelling": line.mention.text if line.mention and verdict.rival else None,
            }
            break
    return {
        **{name: getattr(reason, name) for name in ("field", "text", "start", "end")},
        **from_line,
        "phrase": _phrase(judged.review, reason.field, span),
        "learned": reason.topic,
        "vector": [float(number) for number in judged.vectors[reason.text]] if reason.text in judged.vectors else None,
    }


def _phrase(review: Review, field: str, span: Span) -> str:
    """A span's words in lower case, redacted even where they are only a piece of an address."""
    redacted = redacted_part(getattr(review, field), span.start, span.end)
    return " ".join(Span(redacted, span.start, span.end, span.parts).words.split()).lower()


def _unlisted(judged: JudgedReview) -> list[str]:
    """Each name once, and none that is the reviewed product's: "sonix" for "sonix x200", but not "mi" for "xiaomi"."""
    own = f" {(judged.review.product or '').casefold()} "
    names = {f" {name.casefold()} ": name for name in judged.unlisted if len(name) <= LONGEST_LABEL}
    return [name for key, name in names.items() if not (own.strip() and (key in own or own in key))]
