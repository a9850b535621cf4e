"""Showing how a run goes: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from comparand.cli.terminal import messages

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int | None], None]]:
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    hidden, last_line = not messages.is_terminal, time.monotonic()

    def show(step: str, done: int, total: int | None) -> None:
        nonlocal last_line
        for task in bar.tasks:
            if task.description != step:
                bar.remove_task(task.id)
        bar.update(bar.tasks[0].id if bar.tasks else bar.add_task(step, total=total, completed=done), completed=done)
        if hidden and total and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            messages.print(f"{step}: {done / total:.0%}")

    with Progress(*columns, console=messages, transient=True, refresh_per_second=4, disable=hidden) as bar:
        yield show
