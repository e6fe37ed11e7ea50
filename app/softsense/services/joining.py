"""Making one dataset of several: more months of the same tags, or more tags for the same months."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from softsense.core.arrays import Vector
from softsense.core.series import SECOND, Series, Ticks
from softsense.db import Database
from softsense.errors import Invalid, TooLarge
from softsense.services import columns, datasets
from softsense.services.datasets import TIMES, ColumnSummary, Dataset
from softsense.tables import Column, Note, Table
from softsense.tables.names import names_like
from softsense.tables.vocabulary import unit_key

MAX_CELLS = 200_000_000

Part = tuple[Dataset, ColumnSummary]
Labels = tuple[str | None, str | None]
"""A unit and a description."""


def join(db: Database, dataset_ids: Sequence[str], name: str | None) -> Dataset:
    if len(set(dataset_ids)) < len(dataset_ids):
        raise Invalid("A dataset is named twice in `dataset_ids`. Name each once.")
    sources = [datasets.get(db, dataset_id) for dataset_id in dataset_ids]
    if (cells := sum(c.count + c.missing for source in sources for c in source.columns)) > MAX_CELLS:
        raise TooLarge(f"Together they hold {cells:,} values, and the limit is {MAX_CELLS:,}. Join fewer.")
    tags = _match_tags(sources)
    notes = [Note("joined", None, f"Joined from {', '.join(f'{s.name} ({s.id})' for s in sources)}.")]
    name = name or " + ".join(source.name for source in sources)[:200]
    if not all(source.time for source in sources):
        return datasets.store(db, Table(_stack(db, sources, tags), None, notes), name=name)

    pieces = (
        (tag, _labels(parts), [columns.series(db, source, column.name) for source, column in parts])
        for tag, parts in tags.items()
    )
    in_rows = all(column.clock is None for source in sources for column in source.columns)
    return store_merged(db, pieces, in_rows, name, notes)


def store_merged(
    db: Database,
    tags: Iterable[tuple[str, Labels, Sequence[Series]]],
    in_rows: bool,
    name: str,
    notes: list[Note],
) -> Dataset:
    """A dataset of each tag's pieces. `in_rows` says that none of them is stored on change."""
    merged, holds, clocks, notes = [], {}, dict[bytes, NDArray[np.datetime64]](), notes.copy()
    for tag, labels, pieces in tags:
        times, values, conflicts = _merge(pieces)
        # Equal clocks become one array, and so are stored once.
        merged.append((tag, labels, clocks.setdefault(times.tobytes(), times.view(TIMES)), values))
        holds[tag] = max(piece.hold for piece in pieces) / SECOND
        if conflicts:
            message = f"At {conflicts:,} times the datasets disagree; the one listed later was used."
            notes.append(Note("conflicting_values", tag, message))
    wide = in_rows and len(clocks) == 1
    joined = [Column(tag, values, *labels, None if wide else times) for tag, labels, times, values in merged]
    all_times = merged[0][2] if wide else np.unique(np.concatenate(list(clocks.values())))
    return datasets.store(db, Table(joined, all_times, notes), name=name, holds=holds)


def _match_tags(sources: Sequence[Dataset]) -> dict[str, list[Part]]:
    """Each tag's columns, under the spelling that it first has."""
    tags: dict[str, list[Part]] = {}
    for source in sources:
        unmatched = list(tags.keys() - {column.name for column in source.columns})
        for column in source.columns:
            alike = [] if column.name in tags else names_like(column.name, unmatched)
            if len(alike) == 1:
                unmatched.remove(alike[0])
            tags.setdefault(alike[0] if len(alike) == 1 else column.name, []).append((source, column))
    for tag, parts in tags.items():
        if len({unit_key(column.unit) for _, column in parts if column.unit}) > 1:
            units = " but ".join(f"{column.unit} in {source.name}" for source, column in parts if column.unit)
            raise Invalid(f"{tag!r} is in {units}. Export it in one unit, or under different names.")
    return tags


def _labels(parts: Sequence[Part]) -> Labels:
    units, descriptions = (
        [getattr(column, label) for _, column in parts] for label in ("unit", "description")
    )
    return next(filter(None, units), None), next(filter(None, descriptions), None)


def _stack(db: Database, sources: Sequence[Dataset], tags: dict[str, list[Part]]) -> list[Column]:
    """Without times, rows can only follow one another."""
    untimed = next(source for source in sources if not source.time)
    if any(source.time for source in sources):
        raise Invalid(f"{untimed.name} has no times, so its rows cannot be placed among the others'.")
    if lacking := [tag for tag, parts in tags.items() if len(parts) < len(sources)]:
        raise Invalid(
            f"Datasets without times can only be stacked, and not all of these have {lacking[0]!r}. "
            "Upload them with the same columns, or with a time column."
        )
    return [
        Column(tag, np.concatenate([columns.series(db, s, c.name).values for s, c in parts]), *_labels(parts))
        for tag, parts in tags.items()
    ]


def _merge(pieces: Sequence[Series]) -> tuple[Ticks, Vector, int]:
    """Where pieces overlap, the later one's value wins unless it is missing. Counts the disagreements."""
    times = np.concatenate([piece.times for piece in pieces])
    values = np.concatenate([piece.values for piece in pieces])
    # Rows that share a time within one dataset stay apart, each matched with its like in the others.
    repeats = np.concatenate([np.arange(len(p.times)) - np.searchsorted(p.times, p.times) for p in pieces])
    order = np.lexsort((~np.isnan(values), repeats, times))
    times, values, repeats = times[order], values[order], repeats[order]
    replaced = (times[:-1] == times[1:]) & (repeats[:-1] == repeats[1:])
    conflicts = int((replaced & (np.abs(np.diff(values)) > 0)).sum())
    kept = np.append(~replaced, True)
    return times[kept], values[kept], conflicts
