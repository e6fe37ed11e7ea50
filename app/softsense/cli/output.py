"""What commands print. Results go to standard output, and all else to standard error."""

import codecs
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from softsense.text import printable

T = TypeVar("T")

# Colour is for what is abnormal.
STYLES = {
    **dict.fromkeys(["weak", "uncertain", "watch", "cancelled"], "yellow"),
    **dict.fromkeys(["not_usable", "bad", "retrain", "failed"], "red"),
}
# A narrow terminal folds neither short cells nor ids, which are copied into other commands.
SHORT, IDS = 10, ("Id", "Model")


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def line(text: str = "") -> None:
    print(printable(text), flush=True)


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


def measure(value: float | None, unit: str | None) -> str:
    return "none" if value is None else f"{cell(value)} {unit or ''}".rstrip()


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Drawn on a terminal; otherwise a header and a line for each row, with tabs between the cells."""
    rows = list(rows)
    if not sys.stdout.isatty():
        print("\n".join("\t".join(map(cell, row)) for row in (header, *rows)), flush=True)
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for place, heading in enumerate(header):
        numbers = any(isinstance(row[place], int | float) for row in rows)
        short = " " not in heading and all(len(cell(row[place])) <= SHORT for row in rows)
        drawn.add_column(
            Text(heading),
            justify="right" if numbers else "left",
            overflow="fold",
            no_wrap=short or heading in IDS,
        )
    for row in rows:
        drawn.add_row(*(Text(text, STYLES.get(text, "")) for text in map(cell, row)))
    Console().print(drawn)


def facts(*pairs: tuple[str, object]) -> None:
    """A line for each that has a value."""
    known = [(f"{label}:", cell(value)) for label, value in pairs if value not in (None, "")]
    width = max(len(label) for label, _ in known)
    for label, text in known:
        line(f"{label:{width}} {text}")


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
