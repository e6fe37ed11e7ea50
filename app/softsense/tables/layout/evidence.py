"""What a column's cells say about its part in a long layout, where its header says nothing."""

import numpy as np
import polars as pl

from softsense.tables.arrays import Indices, Times, mostly
from softsense.tables.layout.body import Body
from softsense.tables.layout.header import Header
from softsense.tables.values.quality import speaks_of_quality
from softsense.tables.vocabulary import is_tag_like

_MOST_CODES = 8
_SAMPLE_ROWS = 200_000
_TURNS = 0.1


def has_numbers(body: Body, column: int, share: float = 0) -> bool:
    return bool((~np.isnan(body.numbers(column).values)).sum() > share * body.holds(column).sum())


def are_codes(body: Body, header: Header, column: int, rows: Indices) -> bool:
    """Whether a second column of numbers, under a header that says nothing, is the first one's quality."""
    codes = body.cells(column, rows[:_SAMPLE_ROWS]).drop_nulls().unique()
    whole = len(codes) <= _MOST_CODES and bool(codes.str.contains(r"^-?\d+(\.0)?$").all())
    return whole and (not header.rows or speaks_of_quality(codes, labelled=False))


def lists_tags(body: Body, column: int, strictly: bool) -> bool:
    cells = body.texts[column].drop_nulls()
    names = cells.unique(maintain_order=True)
    return 2 * len(names) <= len(cells) and (not strictly or all(map(is_tag_like, names.head(20))))


def takes_turns(labels: pl.Series) -> bool:
    """Whether the labels alternate, as streams do. A grade stays for weeks."""
    return bool((labels != labels.shift()).sum() > max(3, _TURNS * len(labels)))


def _starts_again(labels: pl.Series, times: Times) -> bool:
    """Whether each label has one block of rows, and the blocks cover much the same period."""
    starts = np.flatnonzero(labels.ne_missing(labels.shift()).to_numpy())
    if labels.has_nulls() or not 1 < len(starts) <= len(labels) / 3 or len(starts) > labels.n_unique():
        return False
    first, last = np.minimum.reduceat(times, starts), np.maximum.reduceat(times, starts)
    return mostly(np.maximum(first[1:], first[:-1]) < np.minimum(last[1:], last[:-1]))


def parts_series(
    body: Body, keys: list[int], column: int, value: int, single: bool, rows: Indices, times: Times
) -> bool:
    """Whether a column under an unknown header tells series apart, going by its cells.

    It does if the file runs through the same period for each label, if it explains why times repeat, or if its
    labels take turns and each has a level of its own.
    """
    if _starts_again(body.texts[column].gather(rows), times[rows]):
        return True
    rows = rows[np.argsort(times[rows], kind="stable")[:_SAMPLE_ROWS]]
    frame = pl.DataFrame(
        {
            "series": body.fingerprints(keys, rows) if keys else np.zeros(len(rows)),
            "label": body.texts[column].gather(rows),
            "time": times[rows],
            "value": pl.Series(body.numbers(value).values[rows], nan_to_null=True),
        }
    ).drop_nulls("label")
    count, before, after = len(frame), frame.n_unique(["series"]), frame.n_unique(["series", "label"])
    if 2 * count < len(rows) or after == before or 2 * after > count:
        return False
    repeats = count - frame.n_unique(["series", "time"])
    left = count - frame.n_unique(["series", "label", "time"])
    # Dates repeat for ordinary reasons, such as two shifts a day.
    dates_only = (frame["time"] == frame["time"].dt.truncate("1d")).all()
    if repeats >= max(2, count / 10) and left <= repeats / 5 and (single or not dates_only):
        return True
    label, number = pl.col("label"), pl.col("value")
    shares = (
        frame.with_columns(within=number - number.mean().over("series", "label"))
        .group_by("series")
        .agg(
            turns=(label != label.shift()).mean(),
            unexplained=pl.col("within").var() / number.var(),
            labels=label.n_unique(),
        )
        .filter(pl.col("labels") > 1)
    )
    apart = ((shares["turns"] > _TURNS) & (shares["unexplained"] < 0.2)).fill_null(False)
    return single and 3 * after <= count and 2 * int(apart.sum()) > len(apart)
