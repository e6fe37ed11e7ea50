"""Columns that should not be inputs unless the user names them. Each finding is a phrase that follows the name."""

import re
from collections.abc import Mapping

import numpy as np

from softsense.core.arrays import Vector
from softsense.core.features import Mask

MAX_MISSING = 0.2
# However the gaps of many tags add up, this share of the rows is kept, or this many if that is fewer.
KEPT_SHARE, KEPT_ROWS = 0.6, 5_000
MIN_RISES = 20
# A control system's block parameter, as in FT101.TOTAL. A rate or a day's total turns far more often than this.
TOTAL_PARAMETER, MAX_TURNS = re.compile(r"(?i)\d[a-z]?\.(tot|total|totali[sz]er\w?|sum)\b"), 0.05

# These may climb for months, as a catalyst ages or an exchanger fouls, and are never totals.
GAUGE_NAME = re.compile(r"(?i)(?<![a-z])((temp(eratur[ae]?)?|pressure)(?![a-z])|(t|pd?)[it]c?[-_ ]?\d)")
GAUGE_UNIT = re.compile(r"(?i)(°|deg(rees?)? ?)[cf]|[℃℉]|m?bar[ag]?|[km]?pa[ag]?|psi[adg]?|kgf?/cm[2²]g?")


def tells_time(name: str, unit: str | None, values: Vector, timed: bool) -> str | None:
    """Finds row counters and totalisers, which tell a model only how late a row is."""
    gauge = GAUGE_UNIT.fullmatch(unit) if unit else GAUGE_NAME.search(name)
    return (None if gauge else counts_up(values, timed)) or named_totaliser(name, values)


def counts_up(values: Vector, timed: bool) -> str | None:
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    rises, falls = steps[steps > 0], np.flatnonzero(steps < 0)
    if len(steps) >= MIN_RISES and max(np.mean(steps == 1), np.mean(steps == -1)) > 0.9:
        return "counts the rows"
    if len(rises) < max(MIN_RISES, 5 * len(falls)):
        return None
    # A file sorted by a measurement also only rises, but by steps far less even than a totaliser's.
    if not timed and rises.std() > 0.9 * rises.mean():
        return None
    # A reset drops most of the way back to the bottom. A few other falls are glitches.
    floor = values.min()
    resets = values[falls + 1] - floor < 0.5 * (values[falls] - floor)
    if (~resets).sum() > 0.03 * len(rises):
        return None
    if not resets.any():
        return "only rises, like a totaliser"
    # A total starts again from about nothing. A measurement that climbs between clean-outs does not.
    emptied, glitches = abs(floor) < 0.5 * values.max(), (values[falls] - floor).max() < 0.1 * np.ptp(values)
    return "is a totaliser that resets" if emptied or glitches else None


def named_totaliser(name: str, values: Vector) -> str | None:
    """A totaliser that stood still, or whose gaps were filled with lines, shows only by its name and few turns."""
    if not TOTAL_PARAMETER.search(name):
        return None
    steps = np.diff(values[~np.isnan(values)])
    turns = np.count_nonzero(np.diff(np.sign(steps[steps != 0])))
    return "is named and moves like a totaliser" if turns < MAX_TURNS * len(steps) else None


def too_sparse(present: Mapping[str, Vector], wanted: Mask) -> dict[str, str]:
    """The tags whose gaps would cost too many of the wanted rows. At least the fullest is always kept."""
    gaps = {name: np.isnan(values[wanted]) for name, values in present.items()}
    # Rows in which most tags are out are lost anyway, and count against none of them.
    alive = sum(gaps.values(), np.zeros(wanted.sum())) <= len(gaps) / 2
    counts = {name: int((gap & alive).sum()) for name, gap in gaps.items()}
    rows, left, found = int(alive.sum()), alive, {}
    for place, name in enumerate(sorted(counts, key=counts.__getitem__)):
        rest = left & ~gaps[name]
        if place and (counts[name] > MAX_MISSING * rows or rest.sum() < min(KEPT_SHARE * rows, KEPT_ROWS)):
            found[name] = f"is missing in {int(gaps[name].sum()):,} of {len(alive):,} rows"
        else:
            left = rest
    return found


def redundant(present: Mapping[str, Vector], wanted: Mask) -> dict[str, str]:
    """The tags that are constant in the wanted rows, or repeat an earlier one there."""
    found, seen = {}, dict[int, str]()
    for name, column in present.items():
        values = column[wanted]
        known = values[~np.isnan(values)]
        if not len(known) or not np.ptp(known):
            found[name] = "does not vary in the rows that have the target"
        elif (first := seen.setdefault(hash(values.tobytes()), name)) != name:
            found[name] = f"repeats {first}"
    return found
