"""`comparand train`: a recipe or a labelled file in, a model folder out."""

import json
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from comparand.cli.terminal import messages, safe
from comparand.errors import InputError


def train(
    source: Annotated[
        str, typer.Argument(metavar="RECIPE|FILE", help="A TOML recipe, or a labelled file or corpus to fine-tune on.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The model folder to write.")],
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="Read corpora here instead of downloading.")] = None,
    device: Annotated[str, typer.Option(metavar="auto|cpu|cuda")] = "auto",
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe: --set epochs=3.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a different run in DIR.")] = False,
) -> None:
    """Train a model that --model loads. After a kill, the same command goes on from where it was."""
    try:
        from comparand.lab.papers import systems
        from comparand.lab.training.hardware import device_named
        from comparand.lab.training.job import Job
        from comparand.lab.training.recipe import RecipeError, read_table
        from comparand.lab.training.run import fine_tuning_recipe
        from comparand.lab.training.run import train as run
    except ModuleNotFoundError as error:
        raise InputError(
            f'Training needs {error.name}. In a clone of comparand, run: pip install ".[train]"'
        ) from error
    from rich.progress import Progress

    from comparand.model.manifest import OWN_SYSTEM

    is_recipe = source.endswith(".toml")
    recipe = read_table(Path(source)) if is_recipe else fine_tuning_recipe(source, data)
    recipe |= dict(map(_setting, settings or ()))
    if recipe.get("system") == OWN_SYSTEM:
        del recipe["system"]
    base = Path(source).parent if is_recipe else Path()
    with Progress(console=messages, speed_estimate_period=300, refresh_per_second=1, transient=True) as progress:
        bar = progress.add_task("Training", total=1.0)

        def on_step(done: float, loss: float) -> None:
            progress.update(bar, completed=done, description=f"Training, loss {loss:.2f}")

        job = Job(recipe, base, out, data, device_named(device), overwrite, on_step)
        try:
            manifest = run(job, systems.train) if "system" in recipe else run(job)
        except RecipeError as error:
            raise InputError(f"{source}: {error}") from error
    typer.echo(json.dumps(manifest.training.get("dev", {})))
    messages.print(safe(f"Wrote the model. Use it with --model {out}"))


def _setting(written: str) -> tuple[str, Any]:
    key, equals, value = written.partition("=")
    if not equals:
        raise InputError(f"--set {written} has no value. Expected KEY=VALUE, such as epochs=3.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value
