"""Showing how a run goes: a bar on a terminal, and a line now and then in a log."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

from comparand.cli.terminal import messages, safe, with_flags
from comparand.run.run import Watcher

_SECONDS_BETWEEN_LINES = 30
_MOST_LAYOUTS = 10
_MOST_NOTES = 20


class _Shown(Watcher):
    def __init__(self, bar: Progress) -> None:
        self._bar = bar
        self._task: TaskID | None = None
        self._last_line = time.monotonic()

    def begin(self, step: str, total: float | None = None, done: float = 0) -> None:
        if self._task is not None:
            self._bar.remove_task(self._task)
        self._task = self._bar.add_task(step, total=total, completed=int(done))

    def advance(self, amount: float) -> None:
        (task,) = self._bar.tasks
        self._bar.advance(task.id, amount)
        if self._bar.disable and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            messages.print(f"{task.description}: {task.percentage:.0f}%")

    def sources(self, sources: Sequence[dict[str, Any]]) -> None:
        layouts: defaultdict[str, list[str]] = defaultdict(list)
        for each in sources:
            columns = ", ".join(f"{role} = {column}" for role, column in each["mapping"].items())
            layouts[f"{each['format']}. Columns: {columns}" if columns else each["format"]].append(each["source"])
        lines = [
            f"{first}{f' and {len(more):,} more' if more else ''}: {layout}"
            for layout, (first, *more) in layouts.items()
        ]
        notes = [f"{each['source']}: {with_flags(note)}" for each in sources for note in each["notes"]]
        for shown, most, style in ((lines, _MOST_LAYOUTS, None), (notes, _MOST_NOTES, "yellow")):
            for line in shown[:most]:
                messages.print(safe(line), style=style)
            if len(shown) > most:
                messages.print(f"... and {len(shown) - most:,} more.", style=style)

    def note(self, message: str) -> None:
        messages.print(safe(message), style="yellow")


@contextmanager
def watching() -> Iterator[Watcher]:
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    hidden = not messages.is_terminal
    with Progress(*columns, console=messages, transient=True, refresh_per_second=4, disable=hidden) as bar:
        yield _Shown(bar)
