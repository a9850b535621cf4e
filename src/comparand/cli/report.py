"""`comparand report`: rewrite the summary and the report of a finished run."""

from pathlib import Path
from typing import Annotated, Any

import typer

_MOST_ROWS = 15
_MOST_SUGGESTIONS = 5


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that 'comparand analyze' wrote.")],
    catalog: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Renames, merges or drops rivals; regroups topics. Default: DIR/catalog.toml."
        ),
    ] = None,
) -> None:
    """Rewrite summary.json and report.html from a finished run, with no model."""
    from comparand.cli.terminal import messages
    from comparand.run.rebuild import rebuild

    with messages.status("Writing the report"):
        summary = rebuild(folder, catalog)
    show_summary(summary, folder)


def show_summary(summary: dict[str, Any], folder: Path) -> None:
    """The table of rivals on stdout, and the counts, the notes and the report's path on stderr."""
    from comparand.cli.terminal import messages, safe
    from comparand.run.folder import REPORT, SKIPPED
    from comparand.summary.summary import standings, suggestions

    reviews = summary["reviews"]
    counts = f"Analysed {reviews['analyzed']:,} of {reviews['read']:,} reviews."
    if skipped := [f"{count:,} {reason.replace('_', ' ')}" for reason, count in reviews["skipped"].items() if count]:
        counts += f" Skipped {', '.join(skipped)}: see {folder / SKIPPED}."
    messages.print(safe(counts))
    if rows := standings(summary):
        _show_standings(rows)
    else:
        messages.print("No review compares the product with a listed rival.")
    if unlisted := [f"{name} ({count:,})" for name, count in suggestions(summary)[:_MOST_SUGGESTIONS]]:
        messages.print(safe(f"Often compared, but not in the catalog: {', '.join(unlisted)}."))
    for note in summary["notes"]:
        messages.print(safe(note), style="yellow")
    messages.print(safe(f"Report: {folder / REPORT}"), style="bold")


def _show_standings(rows: list[tuple[str | None, str, int, int, int]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from comparand.cli.terminal import safe

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("Product", "Rival"):
        table.add_column(heading, overflow="fold", max_width=40)
    for heading in ("Wins", "Losses", "Neither"):
        table.add_column(heading, justify="right", no_wrap=True)
    for product, rival, *votes in rows[:_MOST_ROWS]:
        table.add_row(safe(product or "(unnamed)"), safe(rival), *(f"{count:,}" for count in votes))
    if len(rows) > _MOST_ROWS:
        table.caption = "The report has the rest."
    console = Console(highlight=False)
    with console.capture() as printed:
        console.print("", table, "")
    # A Chinese name must not fail a finished run where stdout has a Western code page.
    console.file.write(printed.get().encode(console.encoding, errors="replace").decode(console.encoding))
    console.file.flush()
