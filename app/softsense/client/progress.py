"""Progress bars on standard error, where that is a terminal or a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from softsense.text import printable

Report = Callable[[str, float], None]
"""Hears what is under way, and the share of it that is done."""
Progress = bool | Report


@contextmanager
def reporting(progress: Progress) -> Iterator[Report]:
    if callable(progress):
        yield progress
    elif progress and ((sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules):
        yield from _bars()
    else:
        yield lambda *_: None


def _bars() -> Iterator[Report]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    tasks: dict[str, progress.TaskID] = {}
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bars:

        def report(what: str, done: float) -> None:
            if what not in tasks:
                tasks[what] = bars.add_task(printable(what), total=1)
            bars.update(tasks[what], completed=done)

        yield report
