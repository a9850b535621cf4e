"""`comparand report`: rewrite the summary and the report of a finished run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from comparand.errors import InputError

if TYPE_CHECKING:
    from comparand.summary.types import Summary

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
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only reviews from this day on: 2025-03-14, or 2025-03.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Only reviews up to and on this day.")] = None,
    stars: Annotated[list[str] | None, typer.Option(metavar="1,2", help="Only reviews with these stars.")] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Only reviews with this value, such as country=DE. Repeatable."),
    ] = None,
) -> None:
    """Rewrite report.html, summary.json and verdicts.csv from a run, with its catalog and corrections. No model."""
    from comparand.cli.terminal import messages
    from comparand.run.run import Run

    ratings = [number.strip() for each in stars or () for number in each.split(",")]
    if wrong := [number for number in ratings if not (number.isascii() and number.isdecimal() and len(number) < 4)]:
        raise InputError(f"--stars has {wrong[0]!r}. Expected whole numbers, such as 1,2.")
    columns: dict[str, list[str]] = {}
    for condition in where or ():
        column, equals, value = condition.partition("=")
        if not equals:
            known = ", ".join(Run.open(folder).columns()) or "none"
            raise InputError(f"--where is {condition!r}. Expected COLUMN=VALUE. The run's columns: {known}.")
        columns.setdefault(column, []).append(value)
    with messages.status("Writing the report"):
        summary = Run.open(folder).report(catalog, since=since, until=until, stars=map(int, ratings), where=columns)
    show_summary(summary, folder)


def show_summary(summary: "Summary", folder: Path) -> None:
    """The table of rivals on stdout, and the counts, the notes and the report's path on stderr."""
    from comparand.cli.terminal import messages, safe
    from comparand.report.formats import product_name
    from comparand.report.takeaways import shortlist
    from comparand.run.folder import REPORT, SKIPPED
    from comparand.summary.summary import standings, suggestions

    reviews = summary["reviews"]
    if chosen := summary["filter"]:
        messages.print(safe(f"Filter: {chosen['text']} ({reviews['analyzed']:,} of {chosen['of']:,} reviews)."))
    elif (added := summary["added"]) and added["files"]:
        new = f"{added['reviews']:,} review{'' if added['reviews'] == 1 else 's'}"
        messages.print(f"New since last time: {new}, {added['comparing']:,} with a comparison.")
    counts = f"Analysed {reviews['analyzed']:,} of {reviews['read']:,} reviews."
    if skipped := [f"{count:,} {reason.replace('_', ' ')}" for reason, count in reviews["skipped"].items() if count]:
        counts += f" Skipped {', '.join(skipped)}: see {folder / SKIPPED}."
    if summary["corrections"]:
        counts += f" Corrections applied: {summary['corrections']:,}."
    messages.print(safe(counts))
    if llm := summary["llm"]:
        counts = f"{llm['answered']:,} reviews answered, {llm['unusable']:,} unusable, {llm['unanswered']:,} unanswered"
        agreed = f"It agrees with the local model on {llm['agreed']:,} of {llm['compared']:,} verdicts."
        messages.print(safe(f"Second opinion from {llm['model']}: {counts}. {agreed}"))
    if rows := standings(summary):
        _show_standings(rows)
    else:
        messages.print("No review compares the product with a listed rival.")
    view = summary["views"][0]
    if topics := [f"{row['topic']} ({row['losses']:,})" for row in shortlist(view["priorities"]["fix"], "losses")]:
        messages.print(safe(f"{product_name(view)}, to fix first, with the votes lost: {', '.join(topics)}."))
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
