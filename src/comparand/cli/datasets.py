"""`comparand datasets`: list, download and verify the published corpora."""

from pathlib import Path
from typing import Annotated

import typer


def datasets(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Corpora to download. With none, list them all.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Download every corpus.")] = False,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Verify this folder's copies and download nothing. Default: COMPARAND_DATA."),
    ] = None,
) -> None:
    """List the labelled corpora, or download them and verify their checksums."""
    from comparand.corpora.published import CORPORA, corpus_named
    from comparand.corpora.storage import data_folder, find, is_intact, obtain
    from comparand.errors import InputError

    data = data_folder(data)
    if data is not None and not data.is_dir():
        raise InputError(f"{data} is not a folder. --data and COMPARAND_DATA name a folder that holds the corpora.")
    chosen = [corpus_named(name) for name in [*(names or ()), *(CORPORA if everything else ())]]
    if not chosen:
        _list(data)
    for corpus in {corpus.name: corpus for corpus in chosen}.values():
        counts = []
        for split, file in corpus.files.items():
            if data is None and find(corpus, split) is None:
                typer.echo(f"Downloading {corpus.folder}/{file.name}", err=True)
            path = obtain(corpus, split, data)
            if not is_intact(path, file):
                raise InputError(
                    f"{path} is not the published file: its SHA-256 is not {file.sha256}. "
                    "Replace it, or give neither --data nor COMPARAND_DATA to download it."
                )
            counts.append(f"{split} {len(corpus.read(path, corpus.name)):,}")
        typer.echo(f"{corpus.name}: {', '.join(counts)} sentences, verified, in {path.parent}")
        typer.echo(f"  Labelled by {corpus.credit}.")


def _list(data: Path | None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from comparand.corpora.published import CORPORA
    from comparand.corpora.storage import cache_folder, find

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("Name", "Content", "Labelled by", "Present"):
        table.add_column(heading, no_wrap=heading in ("Name", "Present"))
    for corpus in CORPORA.values():
        found = [find(corpus, split, data) for split in corpus.files]
        table.add_row(
            corpus.name, corpus.content, corpus.credit, "yes" if all(found) else "partly" if any(found) else "no"
        )
    Console().print(table)
    action = "Verify" if data else "Download"
    typer.echo(f"Looked in {data or cache_folder()}. {action} a corpus by giving its name, or --all.", err=True)
