"""Finding the first row of values, under whatever titles and headers there are."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from softsense.tables.arrays import Mask, matching
from softsense.tables.formats.grid import Row
from softsense.tables.times.forms import CLOCK, LIKE_A_DATE
from softsense.tables.values.numbers import LIKE_A_NUMBER
from softsense.tables.vocabulary import TIME_ROLES, Role, folded, is_status, role_of


@dataclass(frozen=True)
class Survey:
    """What each cell of the first rows looks like, as (rows, columns)."""

    numbers: Mask
    dates: Mask
    words: Mask

    @property
    def filled(self) -> Mask:
        return self.numbers | self.dates | self.words


def survey(rows: Sequence[Row]) -> Survey:
    lengths = np.array([len(row.cells) for row in rows])
    present = np.arange(lengths.max()) < lengths[:, None]
    cells = pl.Series(list(chain.from_iterable(row.cells for row in rows)), dtype=pl.String).str.normalize(
        "NFKC"
    )

    def spread(found: Mask) -> Mask:
        whole = np.zeros_like(present)
        whole[present] = found
        return whole

    dates = matching(cells, f"{LIKE_A_DATE}|{CLOCK}")
    numbers = matching(cells, LIKE_A_NUMBER) & ~dates
    return Survey(spread(numbers), spread(dates), spread(matching(cells, ".") & ~numbers & ~dates))


def find_start(rows: Sequence[Row], seen: Survey, least: int) -> int | None:
    """The place in `rows` of the first row of values, which is at least `least`."""
    below = np.arange(len(rows)) >= least
    numbers = seen.numbers.sum(axis=1) * below
    dated = seen.dates[:, seen.dates[below].sum(axis=0).argmax()] & below
    if dated.any() and 2 * numbers[dated].sum() >= numbers.sum():
        return _first_run(dated, seen)
    if not numbers.any():
        # The numbers may begin further down, or carry units.
        return max(least, 1) if len(rows) > max(least, 1) else None

    # Titles may hold numbers too, so the later rows say which columns are numeric.
    broad = np.flatnonzero(2 * numbers >= numbers.max())
    later = broad[len(broad) // 3 :]
    numeric = seen.numbers[later].sum(axis=0) > seen.words[later].sum(axis=0)
    clean = (numbers > 0) & ~(seen.words & numeric).any(axis=1)
    if not least and role_of(rows[clean.argmax()].cells[0]) in (*TIME_ROLES, Role.SAMPLE_ID, Role.NAME):
        clean[clean.argmax()] = False
    start = _first_run(clean if clean.any() else numbers > 0, seen)
    while start > least and _has_gaps_only(rows, seen, start - 1, numeric, named=least > 0):
        start -= 1
    return start


def _first_run(candidates: Mask, seen: Survey) -> int:
    """The first candidate that is not a line such as `Start, 2025-01-01` above the header."""
    sizes = seen.filled.sum(axis=1)
    wordy = np.where((seen.numbers | seen.dates).any(axis=1), 0, sizes)
    edges = np.flatnonzero(np.diff(candidates, prepend=False, append=False)).tolist()
    for start, stop, following in zip(edges[::2], edges[1::2], edges[2::2], strict=False):
        header = wordy[stop:following].max()
        narrower = sizes[start:stop].max() < header and wordy[:start].max(initial=0) < header
        if header < 2 or (seen.numbers[start:stop].any() and not narrower):
            return int(start)
    return int(edges[-2])


def _has_gaps_only(rows: Sequence[Row], seen: Survey, place: int, numeric: Mask, named: bool) -> bool:
    """Whether a row with text among its numbers is a row of values, and not the header."""
    words = [rows[place].cells[column] for column in np.flatnonzero(seen.words[place] & numeric)]
    if not seen.numbers[place].any():
        # Dashes under the names are units or a rule.
        return place > 0 and all(map(is_status, words)) and any(map(folded, words))
    if words and all(map(is_status, words)):
        return True
    under_names = named or bool((2 * (seen.words[:place] & numeric).sum(axis=1) > numeric.sum()).any())
    return under_names and int((seen.numbers[place] & numeric).sum()) >= max(len(words) / 2, 1)
