"""`comparand extract`: the quintuples of single sentences."""

import json
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

import typer

from comparand.cli.terminal import messages, safe
from comparand.records import Quintuple, Span

_LINES_AT_ONCE = 512
_ELEMENTS = ("subject", "object", "aspect", "opinion")


def extract(
    sentences: Annotated[list[str] | None, typer.Argument(help="With none, each line of stdin is one.")] = None,
    model: Annotated[str, typer.Option(metavar="NAME|DIR", help="default, large, or a folder.")] = "default",
    device: Annotated[str, typer.Option(metavar="auto|cpu|cuda")] = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines on a terminal too.")] = False,
) -> None:
    """Print each sentence's quintuples: a table on a terminal, else one JSON line a sentence."""
    from comparand.analyzer import Analyzer

    analyzer = Analyzer(model, device=device)
    typed = not sentences and sys.stdin.isatty()
    if typed:
        messages.print("Type one sentence a line. End with Ctrl-D.")
    lines = iter(sentences) if sentences else _stdin()
    show = _print_table if sys.stdout.isatty() and not as_json else _print_lines
    while some := list(islice(lines, 1 if typed else _LINES_AT_ONCE)):
        show(list(zip(some, analyzer.extract(some), strict=True)))


def _stdin() -> Iterator[str]:
    for number, line in enumerate(sys.stdin.buffer):
        yield line.decode("utf-8" if number else "utf-8-sig", errors="replace").rstrip("\r\n")


def _span(span: Span | None) -> dict[str, Any] | None:
    if span is None:
        return None
    return {"text": span.text, "start": span.start, "end": span.end} | ({"parts": span.parts} if span.parts else {})


def _print_lines(results: list[tuple[str, list[Quintuple]]]) -> None:
    for sentence, quintuples in results:
        found = [
            {name: _span(getattr(each, name)) for name in _ELEMENTS}
            | {"preference": each.preference, "confidence": round(each.confidence, 3)}
            for each in quintuples
        ]
        line = json.dumps({"sentence": sentence, "quintuples": found}, ensure_ascii=False)
        if not line.isprintable():
            line = json.dumps({"sentence": sentence, "quintuples": found})
        sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.buffer.flush()


def _print_table(results: list[tuple[str, list[Quintuple]]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("sentence", *_ELEMENTS, "preference", "confidence")
    for sentence, quintuples in results:
        rows = [
            [*(_words(sentence, getattr(each, name)) for name in _ELEMENTS), each.preference, f"{each.confidence:.2f}"]
            for each in quintuples
        ]
        for index, cells in enumerate(rows or [["", "", "", "", "no comparison", ""]]):
            table.add_row(safe("" if index else sentence), *map(safe, cells))
        table.add_section()
    Console().print(table)


def _words(sentence: str, span: Span | None) -> str:
    if span is None:
        return "-"
    return " … ".join(sentence[start:end] for start, end in span.parts) or span.text
