"""`comparand rivals`: discovery alone, with the catalog on stdout and its evidence on stderr."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from comparand.cli.analyze import Device
from comparand.cli.terminal import messages, safe
from comparand.errors import InputError

if TYPE_CHECKING:
    from comparand.catalog.discovery import Discovery

_QUOTED_RIVALS, _QUOTES, _REJECTED = 10, 2, 12


def _column(what: str) -> Any:
    return typer.Option(metavar="NAME", help=f"The column of {what}: a name, a number or 'none'.")


def rivals(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Review files or folders; - reads stdin.")],
    product: Annotated[
        str | None, typer.Option(metavar="NAME", help="The reviewed product of every row. Default: worked out.")
    ] = None,
    model: Annotated[str, typer.Option(metavar="NAME|DIR", help="default, large, or a folder.")] = "default",
    text_column: Annotated[str | None, _column("review text")] = None,
    title_column: Annotated[str | None, _column("titles")] = None,
    product_column: Annotated[str | None, _column("reviewed products")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The encoding, such as gb18030.")] = None,
    delimiter: Annotated[
        str | None, typer.Option(metavar="CHAR", help="A character, or comma, semicolon, tab, pipe or none.")
    ] = None,
    header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="Whether the table has a row of column names.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet, by name or number.")] = None,
    device: Annotated[Device, typer.Option(help="auto uses a GPU if ONNX Runtime offers one.")] = Device.AUTO,
) -> None:
    """Propose a catalog of products and rivals. It goes to stdout, to edit and give to analyze --catalog."""
    if product is not None and not product.strip():
        raise InputError("--product is empty. Give a name, or leave the flag out.")

    from comparand.backends import open_models
    from comparand.judging.discovering import discover
    from comparand.reading.reader import read_reviews

    reviews = read_reviews(
        files,
        text_column=text_column,
        title_column=title_column,
        product_column=product_column,
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        sheet=sheet,
    )
    with messages.status("Discovering the rivals"):
        found = discover(open_models(model, device=device.value), reviews, product)
    _show_evidence(found)
    # TOML is UTF-8 whatever the console's encoding.
    sys.stdout.buffer.write(found.catalog.to_toml().encode(errors="replace"))
    sys.stdout.flush()


def _show_evidence(found: "Discovery") -> None:
    for note in found.products.notes:
        messages.print(safe(note))
    scope = f"a sample of {found.sampled:,} of " if found.sampled < found.reviews else ""
    scope += f"{found.reviews:,} review{'' if found.reviews == 1 else 's'}"
    messages.print(f"\nRivals in {scope}:" if found.rivals else f"\nNo rival is compared often enough in {scope}.")
    for rank, rival in enumerate(found.rivals):
        line = safe(rival.name)
        line.stylize("bold")
        line.append(safe(f" (also {', '.join(rival.aliases)})" if rival.aliases else ""))
        about = "about " if rival.judged < rival.reviews else ""
        line.append(f": named in {rival.reviews:,}, compared in {about}{rival.comparing:,} ({rival.share:.0%})")
        messages.print(line)
        for quote in rival.quotes[:_QUOTES] if rank < _QUOTED_RIVALS else ():
            messages.print(safe(f"    “{quote.text}”"), style="dim")
    if found.rejected:
        names = (f"{each.name} ({each.compared} of {each.judged})" for each in found.rejected[:_REJECTED])
        messages.print(safe(f"\nToo seldom compared, in the reviews that were judged: {', '.join(names)}"))
    messages.print()
