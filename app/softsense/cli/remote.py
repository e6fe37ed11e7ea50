"""What commands that talk to a server share."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from softsense.cli.flags import Fields
from softsense.cli.output import count, say
from softsense.errors import Invalid, NotFound

if TYPE_CHECKING:
    from softsense.client import Client
    from softsense.client.shapes import Dataset, Note

SHOWN_NOTES = 20


def connect() -> Client:
    from softsense.client import Client

    return Client()


def source_of(file: str) -> Path | BinaryIO:
    return sys.stdin.buffer if file == "-" else Path(file)


@contextmanager
def dataset_of(client: Client, file: str, reading: Fields, *, discard: bool) -> Iterator[Dataset]:
    """The stored dataset that FILE names, or its upload, with how that was read."""
    from softsense.client import Refused

    is_file = file == "-" or Path(file).exists()
    with ExitStack() as stack:
        try:
            if is_file:
                dataset = stack.enter_context(
                    client.datasets.using(source_of(file), discard=discard, **reading)
                )
                say(f"Read {dataset.rows:,} rows and {count(len(dataset.columns), 'column')} from {file}.")
                notes(dataset.notes)
            elif re.fullmatch(r"\w+", file):
                dataset = client.datasets.get(file)
                if reading:
                    raise Invalid(f"Dataset {file} has been read already. Leave out the reading options.")
            else:
                raise NotFound(f"There is no file {file}.")
        except Refused as error:
            if is_file:
                raise Refused(error.status, f"{file}: {error}") from None
            raise NotFound(f"There is no file or dataset {file}.") if error.status == 404 else error from None
        yield dataset


def notes(found: Iterable[Note]) -> None:
    messages = list(dict.fromkeys(map(note_text, found)))
    shown = messages[:SHOWN_NOTES] if sys.stderr.isatty() else messages
    for message in shown:
        say(f"Note: {message}")
    if len(shown) < len(messages):
        say(f"And {count(len(messages) - len(shown), 'more note')}: send standard error to a file for all.")


def note_text(note: Note) -> str:
    return note.message if (note.column or "") in note.message else f"{note.column}: {note.message}"
