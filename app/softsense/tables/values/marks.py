"""Telling a decimal point from a decimal comma."""

from collections.abc import Iterable, Sequence
from functools import cache

import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import matching
from softsense.tables.options import DecimalMark
from softsense.tables.table import Note
from softsense.tables.values.numbers import EITHER, FRACTION, GROUPED, swapped
from softsense.tables.wording import quoted

_SAMPLE_CELLS = 20_000
# One mistyped cell must not turn a file of 1.234 into thousands.
_DOUBTS_PER_PROOF = 20


def decimal_mark(
    batches: Iterable[pl.Series], sample: Sequence[pl.Series], separator: str | None, notes: list[Note]
) -> DecimalMark:
    """The mark that the first telling numbers use. `sample` has the first cells of each column."""

    @cache
    def may_group() -> bool:
        # Semicolons, and points in dates, come from the countries that group thousands with a point.
        dotted = separator != "," and matching(pl.concat(sample), r"^\d\d?\.\d\d?\.\d\d").any()
        return separator == ";" or bool(dotted) or any(map(_crosses_a_thousand, sample))

    doubt = None
    for cells in batches:
        marked = cells.filter(cells.str.contains_any([".", ","]))
        # An odd step, so that the sample does not keep to some of the tags of a long file.
        marked = marked.gather_every(len(marked) // _SAMPLE_CELLS * 2 + 1)
        marked = marked.str.extract(r"^[\s<>=≤≥+\-\u2212]*([\d.,][\d.,\s']*\d([eE][+-]?\d+)?)[^\d]{0,8}$")
        either = matching(marked, EITHER)
        open_points, open_commas = (marked.filter(either & matching(marked, mark)) for mark in (r"\.", ","))
        sure = marked.filter(~either)
        points, commas = _proofs(sure), _proofs(swapped(sure))
        if len(commas) > len(points) and len(commas) * _DOUBTS_PER_PROOF > len(open_points):
            message = (
                f"Commas in numbers, such as {quoted(swapped(commas)[0])}, were read as decimal marks. "
                "`decimal` overrules this."
            )
            notes.append(Note("decimal_comma", None, message))
            return ","
        if len(points) * _DOUBTS_PER_PROOF > len(open_commas):
            return "."
        if len(open_points) and not len(open_commas) and not may_group():
            if separator != ",":
                message = (
                    f"Nothing shows whether the point in {quoted(open_points[0])} marks thousands. "
                    "It was read as a decimal mark. `decimal` overrules this."
                )
                notes.append(Note("decimal_point", None, message))
            return "."
        doubt = doubt or next(iter(open_commas), None) or next(iter(open_points), None)
    if doubt:
        raise Invalid(
            f"The file does not show whether {quoted(doubt)} has a decimal mark or a thousands mark. "
            "Set `decimal` to '.' or ','."
        )
    return "."


def _crosses_a_thousand(cells: pl.Series) -> bool:
    """Whether a column has both 997 and 1.002. What writes three decimals would have written 997.000."""
    return bool(matching(cells, r"^-?[3-9]\d[0-8]$").any() and matching(cells, EITHER).any())


def _proofs(cells: pl.Series) -> pl.Series:
    """The cells that are numbers only if the decimal mark is a point."""
    return cells.filter(matching(cells, FRACTION) | (matching(cells, GROUPED) & matching(cells, ",")))
