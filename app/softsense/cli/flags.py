"""Arguments and flags that commands have in common. The server checks their values."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

Fields = dict[str, Any]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Limit = Annotated[int | None, Option(min=1, help="Only the newest so many.")]
Out = Annotated[Path | None, Option("--out", "-o", dir_okay=False, help="Default: standard output.")]
File = Annotated[str, Argument(metavar="FILE", help="A file, - for standard input, or a dataset's id.")]
NewFile = Annotated[str, Argument(metavar="FILE", help="A file, or - for standard input.")]
DataDir = Annotated[
    Path | None, Option(help="The server's. Default: SOFTSENSE_DATA_DIR or ./softsense-data.")
]
Id = Annotated[str, Argument(metavar="ID")]
ModelId = Annotated[str, Argument(metavar="MODEL_ID")]
Name = Annotated[str, Argument(metavar="NAME", help="The sensor's name.")]
PAIR = "NAME=VALUE"
# These flags become keyword arguments of the client's methods, which have some names of their own.
KEYWORD_FLAGS = ("--set", "--read", "--labs-read")
TAKEN = {
    "data",
    "dataset",
    "target",
    "labs",
    "method",
    "methods",
    "model",
    "name",
    "column",
    "progress",
    "discard",
    "same_quality",
}


@dataclass
class Period:
    start: datetime
    end: datetime


def reading(
    time_column: Annotated[str | None, Option(help="The column that says when a row was sampled.")] = None,
    timezone: Annotated[str | None, Option(help="For times without an offset, such as Europe/Oslo.")] = None,
    day_first: Annotated[bool | None, Option("--day-first/--month-first", help="How to read 01/02.")] = None,
    decimal: Annotated[str | None, Option(metavar=".|,", help="The decimal mark.")] = None,
    encoding: Annotated[str | None, Option(help="Such as cp1252.")] = None,
    sheet: Annotated[str | None, Option(help="A sheet's name or number, or a file in a zip.")] = None,
    header_row: Annotated[int | None, Option(help="The line of the column names; 0 for none.")] = None,
    missing: Annotated[
        list[str] | None, Option(metavar="VALUE", help="A value that means missing. Repeatable.")
    ] = None,
    read: Annotated[
        list[str] | None, Option(metavar=PAIR, help="Any option of an upload. Repeatable.")
    ] = None,
) -> Fields:
    named: Fields = {
        "time_column": time_column,
        "timezone": timezone,
        "day_first": day_first,
        "decimal": decimal,
        "encoding": encoding,
        "sheet": sheet,
        "header_row": header_row,
        "missing": missing,
    }
    return given(named) | read_options(read, "--read")


def training(
    inputs: Annotated[
        list[str] | None,
        Option("--input", metavar="NAME", help="A column to use. Repeatable. Default: every usable one."),
    ] = None,
    lab_delay_seconds: Annotated[float | None, Option(help="How long a result takes to arrive.")] = None,
    filters: Annotated[
        list[str] | None,
        Option("--filter", metavar="TEST", help="Rows to keep, such as 'feed > 20'. Repeatable."),
    ] = None,
    formula: Annotated[
        list[str] | None, Option(metavar=PAIR, help="An input to add, such as 'ratio=reflux / feed'.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="START/END", help="A period to leave out, in ISO 8601. Repeatable.")
    ] = None,
    gain_sign: Annotated[
        list[str] | None, Option(metavar="TAG=1|-1", help="Whether the target rises or falls with a tag.")
    ] = None,
    sequence: Annotated[
        bool | None, Option("--sequence", help="Rows without times are evenly spaced, so delays may be used.")
    ] = None,
    test_fraction: Annotated[
        float | None, Option(help="Rows that only judge the model. Default: 0.2.")
    ] = None,
    test_rows: Annotated[int | None, Option(help="In place of --test-fraction.")] = None,
    split: Annotated[
        str | None, Option(metavar="time|random", help="Default: the last rows are the test.")
    ] = None,
    hidden: Annotated[
        list[int] | None, Option(metavar="N", help="Units in a hidden layer. Repeat it for more.")
    ] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same model.")] = None,
    max_seconds: Annotated[float | None, Option(help="A limit on the time.")] = None,
    max_iterations: Annotated[int | None, Option(help="Default: the method's own.")] = None,
    published: Annotated[
        bool | None, Option("--published", help="Run a method as its paper prints it.")
    ] = None,
    option: Annotated[
        list[str] | None, Option(metavar=PAIR, help="A method's own setting, such as learning_rate=0.1.")
    ] = None,
    field: Annotated[
        list[str] | None, Option("--set", metavar=PAIR, help="Any field of a job, such as refit=false.")
    ] = None,
) -> Fields:
    named: Fields = {
        "inputs": inputs,
        "lab_delay_seconds": lab_delay_seconds,
        "filters": filters,
        "formulas": formula and dict(pairs(formula, "--formula")),
        "exclude": [_period(text) for text in exclude] if exclude else None,
        "gain_signs": gain_sign and values(gain_sign, "--gain-sign"),
        "sequence": sequence,
        "test_fraction": test_fraction,
        "test_rows": test_rows,
        "split": split,
        "hidden": hidden,
        "seed": seed,
        "max_seconds": max_seconds,
        "max_iterations": max_iterations,
        "published": published,
        "options": option and values(option, "--option"),
    }
    return given(named) | values(field, "--set")


def given(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value is not None}


def pairs(texts: Iterable[str] | None, flag: str) -> list[tuple[str, str]]:
    found = [text.partition("=") for text in texts or ()]
    for name, equals, _ in found:
        if not equals:
            raise typer.BadParameter(f"{name!r} is not {PAIR}.", param_hint=flag)
        if flag in KEYWORD_FLAGS and name.strip() in TAKEN:
            raise typer.BadParameter(f"{name!r} cannot be given this way; see --help.", param_hint=flag)
    return [(name.strip(), value) for name, _, value in found]


def values(texts: Iterable[str] | None, flag: str) -> Fields:
    """A value is JSON if it can be read as that, and otherwise text."""
    fields: Fields = dict(pairs(texts, flag))
    for name, text in fields.items():
        with suppress(ValueError):
            fields[name] = json.loads(text.removeprefix("+"), parse_constant=str)
    return fields


def read_options(texts: Iterable[str] | None, flag: str) -> Fields:
    """A name that is repeated gets a list."""
    lists: dict[str, list[str]] = {}
    for name, value in pairs(texts, flag):
        lists.setdefault(name, []).append(value)
    return {name: each[0] if len(each) == 1 else each for name, each in lists.items()}


def moment(text: str, flag: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(
            f"{text!r} is not a time such as 2026-03-01T08:00.", param_hint=flag
        ) from None


def _period(text: str) -> Period:
    start, _, end = text.partition("/")
    return Period(moment(start, "--exclude"), moment(end, "--exclude"))


def in_zone(periods: Any, zone: str) -> Any:
    """Times of `--exclude` that have no offset are in this zone. `--set exclude=` goes to the server as it is."""
    from zoneinfo import ZoneInfo

    def placed(time: datetime) -> datetime:
        return time.replace(tzinfo=time.tzinfo or ZoneInfo(zone))

    return [
        Period(placed(period.start), placed(period.end)) if isinstance(period, Period) else period
        for period in (periods if isinstance(periods, list) else [periods])
    ]
