"""Refusing layouts that would read without error but mean something else."""

import re
from collections.abc import Sequence

import polars as pl

from softsense.errors import Invalid
from softsense.tables.grid import Block
from softsense.tables.numbers import is_number
from softsense.tables.times import looks_like_date
from softsense.tables.wording import quoted

_SUMMARY = r"(?i)^((grand )?totals?|sum|average|mean):?$"
_TAG_NAME = re.compile(r"tag|(tag|var|point)?[ _]?name", re.IGNORECASE)
_TAG_VALUE = re.compile(r"(tag|var)?[ _]?value", re.IGNORECASE)


def check_header(header: Sequence[str], sample: Block) -> None:
    """The header must be names, of columns that are one tag each."""
    filled = pl.Series([name for cell in header if (name := cell.strip())], dtype=pl.String)
    below = sample.row(0)
    if len(filled) <= max(1, len(header) / 2) < (below != "").sum() and not is_number(below).any():
        raise Invalid(
            f"The column names seem to be on line {sample.lines[0]:,}, under a title. "
            "Remove the lines above them."
        )
    if is_number(filled).all() or (looks_like_date(filled).any() and is_number(filled).any()):
        raise Invalid("The first row holds values, not column names. Add a row of names above it.")
    if any(map(_TAG_VALUE.fullmatch, filled)):
        for index, name in enumerate(header):
            if _TAG_NAME.fullmatch(name.strip()) and not is_number(sample.column(index)).any():
                raise Invalid(
                    f"The file lists its tags down the column {quoted(name)}. Export one column for each tag."
                )


def check_last_row(block: Block) -> None:
    row = block.row(len(block.lines) - 1)
    labels = row.filter(row != "").head(1)
    if labels.str.contains(_SUMMARY).any():
        raise Invalid(
            f"Line {block.lines[-1]:,} is a summary ({quoted(labels[0])}), not a sample. Remove it."
        )
