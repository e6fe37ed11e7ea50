"""Rows that would pull a model off: wrong lab results, and a unit that was not running."""

import numpy as np
from scipy.ndimage import median_filter

from softsense.core.arrays import Rows, Vector
from softsense.core.features import Mask
from softsense.core.plan import Plan, thinned
from softsense.core.profile import robust_deviation, shutdown_limit

WILD_DEVIATIONS = 5
MIN_ERRORS = 15
NEIGHBOURS = 7
# This share of normal errors lies within so many deviations.
BULK, BULK_DEVIATIONS = 0.85, 1.44
# Far-out errors are left alone unless they hold this share of the squared error, or if they are too many to be slips.
WILD_WEIGHT, MAX_WILD = 0.33, 0.1
# A stop shows in at least this share of the tags at once, and in no more than this share of the rows.
STOPPED_TAGS, MAX_STOPPED = 0.15, 0.3
MIN_STOPPED_TAGS = 3
FAR_DEVIATIONS = 10


def wild(errors: Vector, among: Mask | None = None) -> Mask:
    """From errors on rows that the model did not see. Only the rows `among` count."""
    if among is not None:
        found = np.zeros_like(among)
        found[among] = wild(errors[among])
        return found
    if len(errors) < MIN_ERRORS:
        return np.zeros(len(errors), bool)
    errors = errors - np.median(errors)
    # Where half the results sit on a detection limit, the median error says nothing of the rest.
    limit = WILD_DEVIATIONS * max(
        robust_deviation(errors), np.quantile(np.abs(errors), BULK) / BULK_DEVIATIONS
    )
    # A slip stands alone. Where the neighbours are off too, it is the process that moved.
    far = (np.abs(errors) > limit) & (
        np.abs(errors - median_filter(errors, NEIGHBOURS, mode="mirror")) > 0.8 * limit
    )
    return far & (errors[far] @ errors[far] > WILD_WEIGHT * (errors @ errors) and not too_many(far))


def too_many(distrusted: Mask) -> bool:
    return bool(distrusted.sum() > 1 + MAX_WILD * len(distrusted))


def stopped(plan: Plan, rows: Rows) -> Mask:
    """Where many tags at once are far from what is usual in the training rows."""
    usual = thinned(plan.split.train, 1)
    counts, own = np.zeros(len(rows)), np.zeros(len(usual))
    for column in plan.columns:
        known = column[usual]
        if spread := robust_deviation(known):
            middle, limit = np.median(known), shutdown_limit(known)
            for total, values in ((counts, column[rows]), (own, known)):
                total += (values < limit) | (np.abs(values - middle) > FAR_DEVIATIONS * spread)
    needed = max(2, min(MIN_STOPPED_TAGS, len(plan.columns) / 2), STOPPED_TAGS * len(plan.columns))
    return (counts >= needed) & (np.mean(own >= needed) <= MAX_STOPPED)
