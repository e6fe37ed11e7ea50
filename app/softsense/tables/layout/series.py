"""What every layout comes to: tags, in groups that share rows. Also the rules that they have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Indices, Mask, distinct
from softsense.tables.layout.body import Body
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.values.numbers import Kind
from softsense.tables.values.quality import Quality
from softsense.tables.vocabulary import unit_key
from softsense.tables.wording import counted, listed, quoted


@dataclass(frozen=True)
class Tag:
    name: str
    column: int
    unit: str | None
    description: str | None


@dataclass(frozen=True)
class Group:
    tags: list[Tag]
    rows: Indices
    """In file order."""
    clock: int
    """Which of the file's times the rows have."""
    compared: Sequence[int]
    """Two rows are the same row if their time and these columns agree."""


def apply_quality(
    body: Body, quality: Quality, name: str | None, columns: Sequence[int], rows: Indices, notes: list[Note]
) -> Indices:
    """The rows that remain. A cancelled result never was; a bad reading is a gap that ends the one before."""
    bad = rows[quality.bad[rows]]
    if len(columns) == 1:
        # Some systems give one verdict in several columns.
        bad = bad[body.numbers(columns[0]).kinds[bad] != Kind.VOID]
    if not len(bad):
        return rows
    why = f"whose {quoted(quality.column)} is not good, such as {quoted(quality.cells[int(bad[0])])}"
    advice = "`good_quality` overrules this."
    if quality.cancels:
        notes.append(
            Note("cancelled_results", name, f"{counted(len(bad), 'result')} {why}, left out. {advice}")
        )
        return rows[~quality.bad[rows]]
    for column in columns:
        body.void(column, bad)
    notes.append(Note("bad_quality", name, f"{counted(len(bad), 'value')} {why}, read as missing. {advice}"))
    return rows


def note_good_codes(quality: Quality, notes: list[Note]) -> None:
    if quality.kept:
        message = f"In {quoted(quality.column)}, {listed(quality.kept)} counted as good. `good_quality` overrules this."
        notes.append(Note("quality_codes", None, message))


def one_unit(name: str, cells: pl.Series, options: ReadOptions, notes: list[Note]) -> tuple[str | None, Mask]:
    """A series' unit, and which of its rows are in it."""
    if cells.n_unique() == 1:
        return cells[0], np.ones(len(cells), np.bool_)
    texts, codes = distinct(cells)
    units = {unit_key(text): text for text in reversed(texts) if text}
    if len(units) <= 1:
        return next(iter(units.values()), None), np.ones(len(cells), np.bool_)
    chosen = next((key for key in map(unit_key, options.unit) if key in units), None)
    if chosen is None:
        raise Invalid(
            f"{quoted(name)} has results in several units: {listed(sorted(units.values()))}. "
            "Set `unit` to the one to keep, or convert the others."
        )
    kept = np.array([unit_key(text) == chosen for text in texts])[codes]
    message = (
        f"{counted(int((~kept).sum()), 'result')} not in {quoted(units[chosen])} left out, "
        f"such as one in {quoted(texts[codes[kept.argmin()]])}."
    )
    notes.append(Note("other_units", name, message))
    return units[chosen], kept
