"""What training can tell a sensor about its own running: how much feedback helps, and how tags behave."""

from dataclasses import dataclass

import numpy as np

from softsense.core.arrays import Rows, Vector
from softsense.core.fit import LAB_SPACING, Fitted
from softsense.core.plan import Plan
from softsense.core.sensor.bias import DEFAULT_LIMIT, DEVIATIONS_IN_INTERVAL, GAINS, Tuning
from softsense.core.sensor.replay import Stretch, choose_gain
from softsense.core.series import SECOND, spacing

MIN_FLAT_ROWS, MAX_FLAT_ROWS = 10, 360
# A tag is frozen when it has stood this many times longer than it does for all but 2% of the time.
FLAT_FACTOR, FLAT_SHARE = 3, 0.98
FLAT_SAMPLE = 100_000
BACK_TEST_LABS, REPLAY_LABS = 1_000, 10_000
MAX_SECONDS = 1e10


@dataclass(frozen=True)
class Upkeep:
    gain: float
    """Chosen by back-test on the training rows."""
    target_deviation: float
    lab_seconds: float | None
    """The usual time between labs, if the target is one."""
    lab_delay_seconds: float
    flat_rows: dict[str, int]
    """After so many equal readings a tag is frozen. Tags that often stand still are not listed."""
    trained_until: float | None
    """The newest row that the model was fitted to, in seconds since 1970."""

    def __post_init__(self) -> None:
        spans = (self.lab_seconds or 0, self.lab_delay_seconds, abs(self.trained_until or 0))
        if not (
            self.gain in GAINS
            and 0 < self.target_deviation < 1e101
            and all(0 <= span < MAX_SECONDS for span in spans)
            and all(MIN_FLAT_ROWS <= rows <= MAX_FLAT_ROWS for rows in self.flat_rows.values())
        ):
            raise ValueError("a value is outside the range that training gives")


@dataclass(frozen=True)
class Replay:
    """The test period as a sensor would have lived it, each lab known only after its reporting delay."""

    gain: float
    rows: int
    labs: int
    rmse_without_feedback: float
    rmse_with_feedback: float


def learn(plan: Plan, fitted: Fitted, lab_every: int = 1) -> tuple[Upkeep, Replay | None]:
    """One in every `lab_every` values of the target is taken for a lab."""
    examples, model = plan.examples, fitted.model
    timed, history = examples.inputs.timed, examples.history
    moments, delay = examples.moments, plan.lab_delay
    deviation = float(examples.actual[plan.split.train].std())
    tuning = Tuning(GAINS, DEFAULT_LIMIT * deviation, deviation)

    def stretch(rows: Rows, raw: Vector, deviations: Vector, part: slice) -> Stretch:
        rows = rows[part]
        return Stretch(moments[rows], examples.actual[rows] - raw[part], deviations[part], lab_every, delay)

    rows, raw = fitted.held_out
    usual = np.full(len(rows), np.sqrt(np.mean((examples.actual[rows] - raw) ** 2)))
    gain = choose_gain(stretch(rows, raw, usual, slice(-BACK_TEST_LABS * lab_every, None)), tuning)
    rows, test = fitted.estimates["test"]
    replay = None
    if len(rows) and plan.recipe.split.order == "time":
        deviations = (test.upper - test.lower) / DEVIATIONS_IN_INTERVAL
        later = stretch(rows, test.values, deviations, slice(REPLAY_LABS * lab_every))
        errors = later.rmse(0.0, tuning), later.rmse(gain, tuning)
        replay = Replay(gain, len(later.errors), len(later.errors[::lab_every]), *errors)

    between = spacing(moments[~np.isnan(examples.actual)]) * lab_every
    flat = {
        tag: _flat_rows(history.series[tag].values if history else examples.present[tag])
        for tag in model.features.tags
    }
    last = rows.max(initial=0) if plan.recipe.refit else 0
    return Upkeep(
        gain,
        deviation,
        between / SECOND if timed and (examples.labs or between >= LAB_SPACING) else None,
        plan.recipe.lab_delay_seconds,
        {tag: count for tag, count in flat.items() if count <= MAX_FLAT_ROWS},
        int(moments[max(last, fitted.held_out[0].max())]) / SECOND if timed else None,
    ), replay


def _flat_rows(values: Vector) -> int:
    values = values[:FLAT_SAMPLE]
    runs = np.sort(np.diff(np.flatnonzero(np.r_[True, values[1:] != values[:-1], True])))
    usual = runs[np.searchsorted(runs.cumsum(), FLAT_SHARE * len(values))]
    return max(MIN_FLAT_ROWS, FLAT_FACTOR * int(usual))
