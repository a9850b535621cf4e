"""The `comparand` command: its subcommands and exit codes."""

import logging
import os
import sys
from typing import Annotated

import typer

from comparand.cli import analyze, datasets, evaluate, extract, report, rivals, serve, train
from comparand.cli.terminal import MessageHandler, messages, safe
from comparand.errors import ComparandError, ConflictError, DamagedError, InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    analyze.analyze,
    rivals.rivals,
    report.report,
    serve.serve,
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


def _flag(option: str) -> str:
    return "--no-gate" if option == "gate" else f"--{option.replace('_', '-')}"


def _sentence(error: ComparandError | OSError) -> str:
    """An error's message, with the flags that the library does not name."""
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    if isinstance(error, ConflictError):
        adding = "--add to add files to it, " if error.finished else ""
        return f"{error.statement(_flag)} Give {adding}--overwrite to replace it, or choose another folder."
    if isinstance(error, DamagedError):
        return f"{error.args[0]} Run 'comparand analyze' again with --overwrite."
    return f"{error} Use {_flag(error.option)}." if isinstance(error, InputError) and error.option else str(error)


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
        messages.print(safe(f"Error: {_sentence(error)}"), style="red")
        sys.exit(2 if isinstance(error, InputError) else 1)
