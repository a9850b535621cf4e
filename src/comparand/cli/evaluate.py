"""`comparand evaluate`: score a model as the papers do."""

from pathlib import Path
from typing import Annotated, Any

import typer


def evaluate(
    datasets: Annotated[
        list[str],
        typer.Argument(metavar="DATASET_OR_FILE...", help="Corpora (see 'comparand datasets') or labelled files."),
    ],
    split: Annotated[str, typer.Option(help="A corpus's train, dev or test split. A file is scored whole.")] = "test",
    model: Annotated[str, typer.Option(metavar="NAME|DIR", help="The model to score.")] = "default",
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="A second model, to test the difference against.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder of corpora, in place of a download. Default: COMPARAND_DATA."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every score as JSON.")] = False,
) -> None:
    """Score a model on labelled data, with 95% bootstrap intervals."""
    import json

    from rich.console import Console
    from rich.text import Text

    from comparand.backends import open_models
    from comparand.corpora.loading import load
    from comparand.corpora.published import CORPORA
    from comparand.evaluation.scoring import check_scorable, score

    messages = Console(stderr=True)
    # Everything is read first, so that a mistake in the last file does not wait for the scores of the others.
    with messages.status("Reading the labelled data"):
        loaded = {name: load(name, split, data) for name in datasets}
    for name, examples in loaded.items():
        check_scorable(examples, name)

    system = open_models(model, invented=True)
    other = None if baseline is None else open_models(baseline, invented=True)
    results = []
    for name, examples in loaded.items():
        with messages.status(Text(f"Scoring {name}")):
            report = score(system, examples, baseline=other)
        used = split if name.lower() in CORPORA else None
        results.append({"dataset": name, "split": used, "model": model, "baseline": baseline, **report})
        if not as_json:
            _show(results[-1])
    if as_json:
        typer.echo(json.dumps(results, indent=2))


def _show(result: dict[str, Any]) -> None:
    from rich.console import Console

    from comparand.evaluation.tables import tables

    console = Console(highlight=False, markup=False, emoji=False)
    heading = ", ".join(f"{key} {result[key]}" for key in ("split", "model", "baseline") if result[key])
    console.print(f"{result['dataset']}: {heading}\n", style="bold", soft_wrap=True)
    for task in ("quintuples", "preference"):
        if task in result:
            for table in tables(task, result[task]):
                console.print(table, "")
            console.print(f"{result[task]['signature']}\n", soft_wrap=True)
