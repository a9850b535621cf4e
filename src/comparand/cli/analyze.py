"""`comparand analyze`: review files in, comparisons and a report out."""

import json
import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from comparand.errors import InputError


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class EngineName(StrEnum):
    LOCAL = "local"
    RAY = "ray"


def _column(what: str) -> Any:
    return typer.Option(metavar="NAME", help=f"The column of {what}.")


def analyze(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")],
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="Review files or folders; - reads stdin.")
    ] = None,
    product: Annotated[
        str | None, typer.Option(metavar="NAME", help="The reviewed product of every row. Default: the product column.")
    ] = None,
    rivals: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B,C", help="The rivals. With no rivals or catalog, they are discovered."),
    ] = None,
    catalog: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML file of products, aliases, families and topics.")
    ] = None,
    add: Annotated[
        bool,
        typer.Option("--add", help="Add the files to the run in DIR. With none, look for names new to its catalog."),
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier run in DIR.")] = False,
    model: Annotated[str | None, typer.Option(metavar="NAME|DIR", help="default, large, or a folder.")] = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="0..1", help="Leave out less confident votes.")
    ] = None,
    no_gate: Annotated[bool, typer.Option("--no-gate", help="Give every sentence to the model. Slower.")] = False,
    llm: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Send the comparing and unsure reviews to this LLM too.")
    ] = None,
    llm_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Its OpenAI-compatible server. Default: OpenAI.")
    ] = None,
    llm_limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Send at most N reviews, the least confident first.")
    ] = None,
    text_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The column of review text. Any column takes a name, a number or 'none'."),
    ] = None,
    title_column: Annotated[str | None, _column("titles")] = None,
    pros_column: Annotated[str | None, _column("pros")] = None,
    cons_column: Annotated[str | None, _column("cons")] = None,
    product_column: Annotated[str | None, _column("reviewed products")] = None,
    date_column: Annotated[str | None, _column("dates")] = None,
    rating_column: Annotated[str | None, _column("ratings")] = None,
    id_column: Annotated[str | None, _column("review ids")] = None,
    version_column: Annotated[str | None, _column("app versions")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The encoding, such as gb18030.")] = None,
    delimiter: Annotated[
        str | None, typer.Option(metavar="CHAR", help="A character, or comma, semicolon, tab, pipe or none.")
    ] = None,
    header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="Whether the table has a row of column names.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet, by name or number.")] = None,
    day_first: Annotated[bool | None, typer.Option("--day-first/--month-first", help="How to read 03/04/2024.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", min=1, help="Processes that share the cores.")] = None,
    device: Annotated[Device, typer.Option(help="auto uses a GPU if ONNX Runtime offers one.")] = Device.AUTO,
    engine: Annotated[EngineName, typer.Option(help="ray needs the extra of that name.")] = EngineName.LOCAL,
    ray_address: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A running Ray cluster. Default: a private one on this machine."),
    ] = None,
) -> None:
    """Find the comparisons in review files and write a report. The same command resumes an interrupted run."""
    if add and overwrite:
        raise InputError("--add keeps the run in DIR and --overwrite replaces it. Give one of them.")
    if not files and not add:
        raise InputError("Missing argument FILE. Name a file or a folder of reviews.")
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise InputError(f"--min-confidence is {min_confidence}. Expected a number from 0 to 1.")
    if ray_address is not None and engine is not EngineName.RAY:
        raise InputError("--ray-address needs --engine ray.")
    names = [name for each in rivals or () for name in map(str.strip, re.split("[,，、]", each)) if name]
    if rivals and not names:
        raise InputError('--rivals names no rival. Expected a list such as "Pandora,Deezer".')
    if product is not None and not product.strip():
        raise InputError("--product is empty. Give a name, or leave the flag out.")

    from comparand.cli.progress import showing_progress
    from comparand.cli.report import show_summary
    from comparand.cli.terminal import messages
    from comparand.run.folder import SUMMARY
    from comparand.run.options import AnalysisOptions
    from comparand.run.run import Run

    try:
        with showing_progress() as progress:
            options = AnalysisOptions(
                product=product,
                rivals=names,
                catalog=catalog,
                model=model,
                min_confidence=min_confidence,
                gate=False if no_gate else None,
                device=device.value,
                workers=workers,
                engine=engine.value,
                ray_address=ray_address,
                llm=llm,
                llm_url=llm_url,
                llm_limit=llm_limit,
                progress=progress,
                encoding=encoding,
                delimiter=delimiter,
                header=header,
                sheet=sheet,
                day_first=day_first,
                text_column=text_column,
                title_column=title_column,
                pros_column=pros_column,
                cons_column=cons_column,
                product_column=product_column,
                date_column=date_column,
                rating_column=rating_column,
                id_column=id_column,
                version_column=version_column,
            )
            if add:
                Run(output).add(files or (), **options)
            else:
                Run.create(files or (), output, overwrite=overwrite, **options)
    except KeyboardInterrupt:
        messages.print("Interrupted. The same command resumes.")
        raise
    show_summary(json.loads((output / SUMMARY).read_bytes()), output)
