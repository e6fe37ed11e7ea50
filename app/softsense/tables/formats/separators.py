"""Finding what separates the cells of a text file, and turning runs of spaces into tabs."""

import csv
import re

import polars as pl

from softsense.tables.arrays import matching, mostly
from softsense.tables.times.forms import CLOCK, LIKE_A_DATE
from softsense.tables.values.numbers import LIKE_A_NUMBER

SPACE, ALIGNED = " ", "  "
"""Any run of spaces parts two cells; or only a run of two or more does, so that a cell may hold words."""

# With their weights. The later ones also occur inside numbers and times, or as padding.
_CANDIDATES = {"\t": 2.0, ";": 2.0, "|": 2.0, ",": 1.4, SPACE: 1.0}
_NAMED = {"tab": "\t", "space": SPACE}
SAMPLE_LINES = 60
_SAMPLE_BYTES = 2000
_DECLARED = re.compile(r'"?sep=([\t;|,])"?\s')


def find_separator(top: str, sample: list[bytes], wanted: str | None) -> str:
    """The one that leaves most of the text in cells that look like numbers or times."""
    lines = [
        line[:_SAMPLE_BYTES].decode(errors="ignore").strip(" ")
        for line in sample[:: len(sample) // SAMPLE_LINES or 1]
    ]
    lines = [line for line in lines if re.search(r"\d", line)] or lines
    if wanted:
        best = _NAMED.get(wanted, wanted)
    elif declared := _DECLARED.match(top):
        best = declared[1]
    else:
        present = [mark for mark in _CANDIDATES if 3 * sum(mark in line for line in lines) >= len(lines)]
        best = max(present or ["\t"], key=lambda mark: _CANDIDATES[mark] * _digits_in_values(lines, mark))
        if best in (",", SPACE) and _is_one_column(top, lines, best):
            best = "\t"
    return ALIGNED if best == SPACE and 2 * sum(ALIGNED in line for line in lines) > len(lines) else best


def with_tabs(lines: pl.Series, separator: str) -> pl.Series:
    lines = lines.str.strip_chars()
    if separator == ALIGNED:
        lines = lines.str.replace_all(r"\s{2,}", "\t")
        # A minus sign or a long number may fill the gap. Each pass parts every other pair of neighbours.
        for _ in range(2):
            lines = lines.str.replace_all(
                r"((?:^|\t| )[+-]?[\d.,]*\d(?:[eE][+-]?\d+)?) ([+-]?\d*[.,]\d|-\d)", "$1\t$2"
            )
        return lines
    cell = r'"[^"]*"|\d\d?:[\d:.]+ [AaPp][Mm]\b|\S+'
    return lines.str.extract_all(cell).list.join("\t")


def _digits_in_values(lines: list[str], separator: str) -> float:
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines)
    cells = pl.Series([cell.strip() for row in rows if len(row) > 1 for cell in row], dtype=pl.String)
    values = cells.filter(matching(cells, f"{LIKE_A_NUMBER}|{LIKE_A_DATE}|{CLOCK}"))
    # Marks are left out of the count, so that cutting 1,5 in two gains and loses nothing.
    return float(values.str.count_matches(r"\d").sum())


def _is_one_column(top: str, lines: list[str], separator: str) -> bool:
    """A lone name over numbers such as 1,5 or 1 500."""
    names = [line.strip() for line in top[:_SAMPLE_BYTES].splitlines() if re.search(r"[^\W\d]", line)]
    numbers = matching(pl.Series(lines, dtype=pl.String), LIKE_A_NUMBER)
    mixed = any(re.search(r"\.\d{1,2},|,.*\.\d+,", line) for line in lines)
    return len(names) > 0 and all(separator not in name for name in names) and mostly(numbers) and not mixed
