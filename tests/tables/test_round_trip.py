"""Random tables, written in random combinations of the forms that exports take, come back the same."""

import csv
import gzip
import io
import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from tests.tables.reading import read, units, values, xlsx

ZONE = ZoneInfo("Europe/Berlin")
NAMES = ["TI101", "FC102.PV", "21-PI-003", "feed_rate", "LI104", "AI_7"]
UNITS = ["°C", "m3/h", "kPa", "t/h", "%", "ppm"]
GAPS = ["", "Bad", "I/O Timeout", "#N/A", "Störung", "[-11059] No Good Data For Calculation", -9999.0, 5e30]
PATTERNS = [
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S%z",
    "%d/%m/%Y %H:%M",
    "%d.%m.%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d-%b-%y %H:%M:%S",
    "%B %d, %Y %I:%M %p",
]


@dataclass(frozen=True)
class Form:
    container: str
    layout: str
    time: str
    mark: str
    grouped: bool
    newest_first: bool


def random_series(rng, own_clocks):
    """Each tag's values by time. Some periods cross a change of the clock."""
    start = datetime(2025, *rng.choice([(1, 20), (3, 29), (10, 25)]), 20, tzinfo=UTC)
    step = timedelta(minutes=rng.choice([20, 60]))
    times = [start + step * place for place in range(rng.randint(20, 40))]
    series = {}
    for name in rng.sample(NAMES, rng.randint(2, len(NAMES))):
        level = rng.choice([-30, 0.5, 150, 2500])
        own = times[rng.randint(0, 2) : -rng.randint(1, 4)] if own_clocks else times
        series[name] = {
            time: None if rng.random() < 0.1 else round(level * rng.uniform(0.5, 1.5), 2) for time in own
        }
    return series


def time_cells(time, form):
    local = time.astimezone(ZONE)
    naive = local.replace(tzinfo=None)
    numbers = {
        "epoch_s": int(time.timestamp()),
        "epoch_ms": int(time.timestamp()) * 1000,
        "excel": (naive - datetime.fromisoformat("1899-12-30")) / timedelta(days=1),
    }
    if form.time == "two":
        return [local.strftime("%d/%m/%Y"), local.strftime("%H:%M:%S")]
    return [numbers.get(form.time) or (naive if form.time == "typed" else local.strftime(form.time))]


def laid_out(rng, series, form):
    """Header rows, rows of cells, and whether the units are among them."""
    timing = ["Date", "Time"] if form.time == "two" else ["Timestamp"]
    step = -1 if form.newest_first else 1
    unit = dict(zip(NAMES, UNITS, strict=True))

    def cell(value):
        return rng.choice(GAPS[form.layout == "paired" :]) if value is None else value

    if form.layout == "long":
        records = [(time, name, value) for name, own in series.items() for time, value in own.items()]
        records = sorted(records, key=lambda record: record[0]) if rng.random() < 0.5 else records
        rows = [
            [
                name,
                *time_cells(time, form),
                *([7.0, 0] if value is None and rng.random() < 0.5 else [cell(value), 192]),
                unit[name],
            ]
            for time, name, value in records[::step]
        ]
        return [["Tag", *timing, "Value", "Quality", "Unit"]], rows, True
    if form.layout == "paired":
        blocks = [
            [[*time_cells(time, form), cell(value)] for time, value in own.items()][::step]
            for own in series.values()
        ]
        blank = [""] * (len(timing) + 1)
        rows = [
            [cell for block in blocks for cell in (block[place] if place < len(block) else blank)]
            for place in range(max(map(len, blocks)))
        ]
        return [[cell for name in series for cell in (*timing, name)]], rows, False
    times = list(next(iter(series.values())))[::step]
    rows = [[*time_cells(time, form), *(cell(own[time]) for own in series.values())] for time in times]
    header, blank = [[*timing, *series]], [""] * len(timing)
    with_units = form.container != "parquet" and rng.random() < 0.5
    if with_units:
        header += [[*blank, *map(unit.get, series)], [*blank, *(f"Reading of {name} now" for name in series)]]
        rng.shuffle(header)
    return header, rows, with_units


def spelt(cell, form):
    if not isinstance(cell, float):
        return str(cell)
    text = f"{cell:,}" if form.grouped and abs(cell) < 10_000 else repr(cell)
    return text.translate(str.maketrans(",.", ".,")) if form.mark == "," else text


def written(rng, header, rows, form):
    if form.container == "parquet":
        file = io.BytesIO()
        columns = zip(header[0], zip(*rows, strict=True), strict=True)
        pl.DataFrame(
            {
                name: cells if len(set(map(type, cells))) == 1 else [spelt(cell, form) for cell in cells]
                for name, cells in columns
            }
        ).write_parquet(file)
        return file.getvalue()
    titles = rng.choice(
        [[], [["Stabiliser trend"]], [["Plant:", "FCC 2"], ["Exported:", "2025-11-30 08:00"], []]]
    )
    rows = [*rows[:5], *rng.choice([[], [[]]]), *rows[5:]]
    lines = [*titles, *header, *rows, *rng.choice([[], [[], ["End of report"]], [["Total", "", 12.5]]])]
    if form.container == "xlsx":
        return xlsx(data=lines)
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(
        text, delimiter=rng.choice(",;\t|"), quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"])
    )
    padding, ending = rng.choice(["", "", " "]), rng.choice([[], [""]])
    writer.writerows([padding + spelt(cell, form) + padding for cell in line] + ending for line in lines)
    data = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return gzip.compress(data) if form.container == "gzip" else data


@pytest.mark.parametrize("seed", range(60))
def test_a_random_export_gives_back_its_numbers(seed):
    rng = random.Random(seed)
    [container] = rng.choices(["text", "gzip", "xlsx", "parquet"], [14, 3, 2, 1])
    form = Form(
        container,
        layout=rng.choice(["wide", "long", "paired"][: 2 if container == "parquet" else 3]),
        time=rng.choice([*PATTERNS, "two", "epoch_s", "epoch_ms", "excel", "typed"]),
        mark=rng.choice(".,"),
        grouped=rng.random() < 0.3,
        newest_first=rng.random() < 0.3,
    )
    series = random_series(rng, own_clocks=form.layout != "wide")
    header, rows, with_units = laid_out(rng, series, form)

    table = read(written(rng, header, rows, form), timezone=ZONE.key)

    assert values(table) == {name: list(own.values()) for name, own in series.items()}, form
    for column in table.columns:
        times = table.times if column.times is None else column.times
        assert [time.replace(tzinfo=UTC) for time in times.tolist()] == list(series[column.name]), form
    assert units(table) == {name: UNITS[NAMES.index(name)] if with_units else None for name in series}, form
