"""The `comparand` command: its subcommands and exit codes."""

import logging
import os
import sys
from typing import Annotated

import typer

from comparand.cli import analyze, datasets, evaluate, extract, report, rivals, train
from comparand.cli.terminal import MessageHandler, messages, safe
from comparand.errors import ComparandError, InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    analyze.analyze,
    rivals.rivals,
    report.report,
    extract.extract,
    train.train,
    evaluate.evaluate,
    datasets.datasets,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"comparand {version('comparand')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """Find who your product is compared with in reviews, who wins, on what, and in whose words."""


def main() -> None:
    library = logging.getLogger("comparand")
    library.handlers, library.propagate = [MessageHandler()], False
    library.setLevel(logging.INFO)
    try:
        app(prog_name="comparand")
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (ComparandError, OSError) as error:
        option = error.option if isinstance(error, InputError) else None
        advice = f" Use --{option.replace('_', '-')}." if option else ""
        messages.print(safe(f"Error: {error}{advice}"), style="red")
        sys.exit(2 if isinstance(error, InputError) else 1)
