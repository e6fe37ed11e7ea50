"""Which rows are samples: not footers, totals, page headers or broken lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from softsense.errors import Invalid
from softsense.tables.arrays import Indices, Mask, Times, mask, matching
from softsense.tables.formats.separators import ALIGNED, SPACE
from softsense.tables.layout.body import Body
from softsense.tables.layout.header import Header
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.times.forms import LIKE_A_DATE, Stamps
from softsense.tables.values.stand_ins import GARBAGE
from softsense.tables.vocabulary import RULE, SUMMARY, Role, is_status, role_of
from softsense.tables.wording import counted, quoted

_MOST_FOOTER_ROWS = 30
_MOST_BREAKS_CHECKED = 200
_FEWEST_SUMMED = 5
# Bad rows are dropped unasked up to this share, or one in ten rows of a short file.
_RARE = 0.02


@dataclass(frozen=True)
class Part:
    """The columns that share a time: all of them, unless each tag has its own."""

    values: Sequence[int]
    time: Sequence[int] = ()
    stamps: Stamps | None = None


def sample_rows(
    body: Body,
    header: Header,
    parts: Sequence[Part],
    separator: str | None,
    long: bool,
    options: ReadOptions,
    notes: list[Note],
) -> list[Indices]:
    """Each part's rows, in file order."""
    filled = body.filled.copy()
    skipped, bad = np.zeros_like(filled), np.zeros_like(filled)
    if options.footer_rows:
        skipped[np.flatnonzero(filled)[-options.footer_rows :]] = True
        filled &= ~skipped
    misfit = _misfits(body, parts, filled, separator, notes)
    found = []
    for part in parts:
        rows = (
            filled
            if len(parts) == 1
            else filled & np.any([body.holds(column) for column in part.values], axis=0)
        )
        if part.stamps:
            other = _untimed_lines(body, part, rows)
            broken = rows & ~other & (misfit | ~part.stamps.read)
        else:
            other = _wordy_lines(body, header, part, rows, options.footer_rows is None)
            broken = rows & ~other & misfit
        good = rows & ~other & ~broken
        if broken.any():
            _check_rare(body, header, part, broken, misfit, int(good.sum()), options)
        if other.any() and good.any() and options.bad_rows != "drop":
            _refuse_second_table(body, header, other, good, None if long or len(parts) > 1 else part.stamps)
        skipped |= other
        bad |= broken
        found.append(np.flatnonzero(good))
    for code, rows, what, option in (
        ("skipped_lines", skipped, "of text or totals", "`footer_rows` sets how many end the file"),
        ("bad_rows", bad, "with no readable time or the wrong number of cells", "See `bad_rows`"),
    ):
        if rows.any():
            message = (
                f"{counted(int(rows.sum()), 'line')} {what} left out, such as {_shown(body, rows)}. {option}."
            )
            notes.append(Note(code, None, message))
    return found


def _misfits(
    body: Body, parts: Sequence[Part], filled: Mask, separator: str | None, notes: list[Note]
) -> Mask:
    """Rows whose cells may be in the wrong columns."""
    misfit, short = body.widths > body.width, filled & (body.widths < body.width)
    if not short.any() or len(parts) > 1:
        return misfit
    last = next(
        (
            column
            for column in reversed(parts[0].values)
            if not body.is_text(column) and body.holds(column).any()
        ),
        0,
    )
    short &= body.widths <= last
    samples = short & (parts[0].stamps.read if parts[0].stamps else _has_number(body, parts[0].values, short))
    # Some programs leave out a row's empty cells at its end. They do it often; a lost cell is rare.
    if separator in (SPACE, ALIGNED) or samples.sum() < max(3, _RARE * filled.sum()):
        return misfit | short
    message = (
        f"{counted(int(samples.sum()), 'line')} cut short, such as {_shown(body, samples)}. "
        "The absent cells were read as missing."
    )
    notes.append(Note("short_rows", None, message))
    return misfit


def _untimed_lines(body: Body, part: Part, rows: Mask) -> Mask:
    """Among the rows without a time, those that were never samples."""
    assert part.stamps
    timed = np.flatnonzero(part.stamps.read)
    other = rows & ~part.stamps.read
    if not other.any() or not len(timed):
        return np.zeros_like(rows)
    places = np.flatnonzero(other)
    footer = (places > timed[-1]) & ((places > timed[-1]).sum() <= _MOST_FOOTER_ROWS)
    dated = matching(body.cells(part.time[0], places), LIKE_A_DATE)
    summary = _is_summary(body, [*part.time, 0], places)
    other[places] = summary | ~_has_number(body, part.values, other)[places] | (footer & ~dated)
    return other


def _wordy_lines(body: Body, header: Header, part: Part, rows: Mask, find_footer: bool) -> Mask:
    """In a file without times, a row of status text is a sample that keeps its place in the sequence."""
    other = np.zeros_like(rows)
    first = next((column for column in part.values if body.holds(column).any()), 0)
    places = np.flatnonzero(rows & np.isnan(body.numbers(first).values))
    labels = body.cells(first, places)
    known = [cell for row in (*header.titles, *header.rows) for cell in row.cells if cell]
    repeated = mask(labels.is_in(known)) | matching(labels, f"^{RULE}{RULE}$")
    other[places] = repeated & ~_has_number(body, part.values, rows)[places]
    if find_footer:
        other[places] |= _is_summary(body, [first], places)
        for row in np.flatnonzero(rows & ~other)[:-_MOST_FOOTER_ROWS:-1]:
            cells = list(filter(None, _row(body, row)))
            label = body.cells(first, np.array([row]))[0] if row in places else None
            sparse = body.widths[row] < body.width or 2 * len(cells) <= len(part.values)
            if not label or is_status(label) or not (sparse or label.endswith(":")):
                break
            if body.is_text(first) and len(cells) > 1 and not label.endswith(":"):
                break
            other[row] = True
        samples = np.flatnonzero(rows & ~other)
        other[samples[-1:]] |= _ends_in_totals(body, part.values, samples)
    return other


def _ends_in_totals(body: Body, columns: Sequence[int], rows: Indices) -> bool:
    """Whether each number in the last row is the sum of its column, as far as rounding shows."""
    if len(rows) <= _FEWEST_SUMMED:
        return False
    proved = False
    for values in (body.numbers(column).values for column in columns):
        if np.isnan(total := values[rows[-1]]):
            continue
        terms = np.nan_to_num(values[rows[:-1]])
        if np.abs(terms).max() >= GARBAGE or not np.isclose(terms.sum(), total, rtol=1e-3, atol=0):
            return False
        proved |= bool(np.count_nonzero(terms) >= _FEWEST_SUMMED and abs(total) > 2 * np.abs(terms).max())
    return proved


def _is_summary(body: Body, columns: Sequence[int], rows: Indices) -> Mask:
    return reduce(np.logical_or, (matching(body.cells(column, rows), SUMMARY) for column in columns))


def _has_number(body: Body, columns: Sequence[int], rows: Mask) -> Mask:
    """Only `rows` are looked at."""
    left = np.flatnonzero(rows)
    for column in columns:
        left = left[np.isnan(body.numbers(column).values[left])] if len(left) else left
    found = rows.copy()
    found[left] = False
    return found


def _check_rare(
    body: Body, header: Header, part: Part, broken: Mask, misfit: Mask, good: int, options: ReadOptions
) -> None:
    count = int(broken.sum())
    rare = count <= _RARE * good or (count == 1 and good >= 9)
    if good and (options.bad_rows == "drop" or (rare and options.bad_rows is None)):
        return
    row = int(broken.argmax())
    rest = f"or set `bad_rows=drop` to leave out {counted(count, 'such row')}."
    if misfit[row]:
        raise Invalid(
            f"Line {body.lines[row]:,} has {counted(int(body.widths[row]), 'cell')}, but the table has "
            f"{body.width:,}. Give every row one cell for each column and quote cells that hold the separator, {rest}"
        )
    written = " ".join(body.texts[column][row] or "" for column in part.time).strip()
    raise Invalid(
        f"Line {body.lines[row]:,} has {quoted(written)} under {quoted(header.names[part.time[0]])}, which cannot "
        f"be read as a time. Write it like 2025-03-31 14:00; check `time_column`, `time_format` and `day_first`; {rest}"
    )


def _refuse_second_table(body: Body, header: Header, other: Mask, good: Mask, stamps: Stamps | None) -> None:
    """Rows under another header, or under another title with the same times again, are other tags."""
    samples = np.flatnonzero(good)
    breaks = samples[0] + np.flatnonzero(other[samples[0] : samples[-1]])[:_MOST_BREAKS_CHECKED]
    known = [_trimmed(row.cells) for row in (*header.titles, *header.rows)]
    names = {cell for row in header.rows for cell in row.cells if cell}
    columns = [body.cells(column, breaks).fill_null("").to_list() for column in range(body.width)]
    for row, cells in zip(breaks, zip(*columns, strict=True), strict=True):
        if _trimmed(cells) in known or not any(map(str.isalpha, "".join(cells))):
            continue
        again = role_of(_trimmed(cells).partition(":")[0]) == Role.TAG
        if stamps and not _is_summary(body, [0], np.array([row]))[0]:
            again |= _goes_back(stamps.times[samples], int(np.searchsorted(samples, row)))
        if again or (names.intersection(cells) and sum(map(bool, cells)) > 1):
            raise Invalid(
                f"Another table seems to start at line {body.lines[row]:,}, {quoted(' '.join(filter(None, cells)))}. "
                "Upload each table as its own file and join them, or set `bad_rows=drop` if the columns are the same."
            )


def _goes_back(times: Times, place: int) -> bool:
    """Whether the rows from here on return to the period of those before."""
    earlier, later = times[:place], times[place : 2 * place]
    first, last = earlier.min(), earlier.max()
    resumed = first <= later[0] < last and later[0] != earlier[-1]
    return bool(resumed or first < later[len(later) // 2] < last)


def _trimmed(cells: Sequence[str]) -> str:
    return " ".join(" ".join(cells).split())


def _row(body: Body, row: int) -> list[str]:
    return [body.cells(column, np.array([row]))[0] or "" for column in range(body.width)]


def _shown(body: Body, rows: Mask) -> str:
    row = int(rows.argmax())
    return f"line {body.lines[row]:,}, {quoted(_trimmed(_row(body, row)))}"
