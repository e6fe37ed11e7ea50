"""What commands print. Results go to standard output, and all else to standard error."""

import codecs
import json
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TextIO, TypeVar

from softsense.text import printable

T = TypeVar("T")

# Colour is for what is abnormal.
STYLES = {
    **dict.fromkeys(["weak", "uncertain", "watch", "cancelled"], "yellow"),
    **dict.fromkeys(["not_usable", "bad", "retrain", "failed"], "red"),
}
# A narrow terminal never folds an id, which is copied into other commands, and spares short cells if it can.
SHORT, IDS = 10, ("Id", "Model")


def say(message: str) -> None:
    print(_wrapped(message, sys.stderr), file=sys.stderr, flush=True)


def line(text: str = "", indent: int = 0) -> None:
    print(_wrapped(text, sys.stdout, indent), flush=True)


def _wrapped(text: str, stream: TextIO, indent: int = 0) -> str:
    """A terminal would break it in the middle of a word."""
    if not stream.isatty():
        return printable(text)
    width = shutil.get_terminal_size().columns
    return textwrap.fill(
        printable(text), width, subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False
    )


def as_json(result: object) -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(result), indent=2 if sys.stdout.isatty() else None))


def cell(value: object) -> str:
    match value:
        case None:
            return ""
        case datetime():
            return value.astimezone().isoformat(" ", "minutes")
        case float():
            return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return printable(str(value))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def measure(value: float | None, unit: str | None) -> str:
    return "none" if value is None else f"{cell(value)} {unit or ''}".rstrip()


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Drawn on a terminal; otherwise a header and a line for each row, with tabs between the cells."""
    rows = list(rows)
    if not sys.stdout.isatty():
        print("\n".join("\t".join(map(cell, row)) for row in (header, *rows)), flush=True)
        return
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console, texts = Console(), [list(map(cell, row)) for row in rows]
    # A heading may break between its words.
    widths = [
        max(map(cell_len, [*heading.split(), *(row[place] for row in texts)]))
        for place, heading in enumerate(header)
    ]
    roomy = sum(widths) + 2 * (len(header) - 1) <= console.width
    spare = (
        sum(max(width, len(heading)) + 2 for width, heading in zip(widths, header, strict=True))
        <= console.width
    )
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, int(roomy), 0, 0), pad_edge=False)
    for place, (heading, width) in enumerate(zip(header, widths, strict=True)):
        drawn.add_column(
            Text(heading),
            justify="right" if any(isinstance(row[place], int | float) for row in rows) else "left",
            overflow="fold",
            width=None if spare or width > SHORT else width,
            no_wrap=heading in IDS,
        )
    for row in texts:
        drawn.add_row(*(Text(text, STYLES.get(text, "")) for text in row))
    console.print(drawn)


def facts(*pairs: tuple[str, object]) -> None:
    """A line for each that has a value."""
    known = [(f"{label}:", cell(value)) for label, value in pairs if value not in (None, "")]
    width = max(len(label) for label, _ in known)
    for label, text in known:
        line(f"{label:{width}} {text}", indent=width + 1)


def file(pieces: Iterator[bytes], path: Path | None) -> None:
    """To the path, or else to standard output: byte for byte, unless that is a terminal."""
    if path:
        from softsense.client.inputs import save

        save(pieces, path)
    elif sys.stdout.isatty():
        for text in codecs.iterdecode(pieces, "utf-8", "replace"):
            sys.stdout.write("\n".join(map(printable, text.replace("\r\n", "\n").split("\n"))))
    else:
        sys.stdout.buffer.writelines(pieces)
    sys.stdout.flush()


def show(result: T, view: Callable[[T], None], json_wanted: bool) -> None:
    (as_json if json_wanted else view)(result)


def listing(items: Sequence[T], columns: Mapping[str, Callable[[T], object]], json_wanted: bool) -> None:
    if json_wanted:
        as_json(items)
    else:
        table(list(columns), ([value(item) for value in columns.values()] for item in items))
