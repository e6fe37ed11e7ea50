"""The `softsense` command. Each command imports what it needs when it runs, so that --help is instant.

A module of commands has a Typer named `commands`, and a place in the list below.
"""

import signal
import sys

import typer

from softsense.cli import backups, datasets, jobs, keys, models, running, sensors, training
from softsense.cli.output import say
from softsense.errors import SoftsenseError

app = typer.Typer(
    help="Soft sensors for process plants. Commands that need a server find it at SOFTSENSE_URL "
    "(default: http://127.0.0.1:8000), and send it SOFTSENSE_API_KEY if that is set.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (running, training, datasets, jobs, models, sensors, keys, backups):
    app.add_typer(module.commands)


def main() -> None:
    # So that a script's `timeout` also cancels the job, or removes the upload.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except (SoftsenseError, OSError) as error:
        say(" ".join([f"Error: {error}", *getattr(error, "__notes__", [])]))
        sys.exit(1)
