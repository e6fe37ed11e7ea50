"""The moments at which a job's target was really measured."""

from dataclasses import dataclass

import numpy as np

from softsense.core import lab_column
from softsense.core.arrays import Rows, Vector
from softsense.core.series import Series, Ticks
from softsense.db import Database
from softsense.errors import Invalid
from softsense.services import columns, datasets
from softsense.services.datasets import ColumnSummary, Dataset
from softsense.services.job_request import JobRequest, TargetKind
from softsense.tables import Note
from softsense.tables.names import find_name, names_like


@dataclass(frozen=True)
class Target:
    column: ColumnSummary
    moments: Ticks
    actual: Vector
    rows: Rows | slice | None
    """Which of the dataset's rows these are; None if the target has a clock of its own."""
    notes: list[Note]


def find_column(dataset: Dataset, name: str, role: str) -> ColumnSummary:
    names = [column.name for column in dataset.columns]
    if name not in names and dataset.time_column and names_like(name, [dataset.time_column]):
        raise Invalid(f"The {role} {name!r} is the dataset's time column. Choose a column of measurements.")
    return dataset.columns[names.index(find_name(name, names, role))]


def flaw(column: ColumnSummary) -> str | None:
    if not column.count:
        return f"holds only text or empty cells in its {column.missing:,} rows"
    if column.min == column.max:
        return f"is constant, at {column.min:g}, in all {column.count:,} rows that have it"
    return None


def load(db: Database, dataset: Dataset, request: JobRequest) -> Target:
    source = dataset if request.lab_dataset_id in (None, dataset.id) else _lab_dataset(db, dataset, request)
    column = find_column(source, request.target, "target")
    if reason := flaw(column):
        raise Invalid(f"The target {column.name!r} {reason}. Choose a column of numbers that vary.")
    series = columns.series(db, source, column.name)
    rows: Rows | slice = slice(None)
    notes = []
    # In a lab file every result is a sample, equal or not.
    kind = "samples" if source is not dataset and request.target_kind == "auto" else request.target_kind
    if found := _samples(series, kind):
        rows, how = found
        message = (
            f"{column.name} is {how} between {len(rows):,} samples, and each counts once. "
            'To use every row, set `target_kind` to "samples".'
        )
        notes.append(Note("lab_column", column.name, message))
    elif source is not dataset and column.missing:
        notes.append(Note("labs_left_out", column.name, f"{column.missing:,} labs have no result."))
    in_rows = source is dataset and column.clock is None
    return Target(column, series.times[rows], series.values[rows], rows if in_rows else None, notes)


def _lab_dataset(db: Database, tags: Dataset, request: JobRequest) -> Dataset:
    labs = datasets.get(db, request.lab_dataset_id or "")
    if not (tags.time and labs.time):
        raise Invalid(
            f"Labs are matched to tags by time, and {labs.name if tags.time else tags.name} has no times. "
            "Upload it with a time column, naming that in `time_column` if need be."
        )
    if labs.time.start > tags.time.end or labs.time.end < tags.time.start:
        raise Invalid(
            f"The files do not overlap in time: the tags run from {tags.time.start.isoformat()} to "
            f"{tags.time.end.isoformat()}, and the labs from {labs.time.start.isoformat()} to "
            f"{labs.time.end.isoformat()}. Export the same period, and check `day_first` and `timezone`."
        )
    return labs


def _samples(series: Series, kind: TargetKind) -> tuple[Rows, str] | None:
    known = np.flatnonzero(~np.isnan(series.values))
    times, values = series.times[known], series.values[known]
    # Lines come first: rounded, a shallow one also repeats its values.
    if kind == "lines" or (kind == "auto" and lab_column.looks_drawn(times, values)):
        return known[lab_column.drawn_samples(times, values)], "drawn as straight lines"
    if kind == "held" or (kind == "auto" and lab_column.looks_held(values)):
        return known[lab_column.held_samples(values)], "held"
    return None
