"""Whether a model is fit for use, in plain words, from its errors on the test rows beside simple baselines."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from softsense.core.arrays import Vector
from softsense.core.autocorrelation import independent_count

Grade = Literal["usable", "weak", "not_usable"]

MIN_TEST_ROWS = 10
# Skill is the share of a baseline's squared error that the model removes.
NO_SKILL = 0.1
GOOD_SKILL = 0.5
# Less skill than that may be luck, unless the gain is this many of its standard errors.
CLEAR_ERRORS = 1.65
PERIOD_SKILL = 0.2
PERIODS, PERIOD_ROWS = 6, 8
# It is weak if a baseline's RMSE is lower by more than this factor.
OUTDONE = 1.2


@dataclass(frozen=True)
class Baselines:
    """Each one's RMSE on the test rows."""

    mean: float | None = None
    linear: float | None = None
    last_result: float | None = None


@dataclass(frozen=True)
class Verdict:
    grade: Grade
    reasons: list[str]
    baselines: Baselines = Baselines()
    skill: float | None = None
    """Against the training mean: 1 is perfect, and 0 no better."""
    skill_within_periods: float | None = None
    """The same for the movements within a typical stretch of the test rows, whatever its level."""


def judge(
    estimates: Vector,
    actual: Vector,
    rivals: dict[str, Vector],
    *,
    in_order: bool,
    learnt: bool,
    overlooked: int = 0,
    unit: str | None = None,
) -> Verdict:
    """`rivals` has each baseline's estimates. `learnt` says that the model showed skill before the test.

    `overlooked` counts further test rows that cannot judge it.
    """
    faults: list[tuple[Grade, str]] = []
    remarks = []
    if overlooked:
        remarks.append(
            f"This leaves out {overlooked:,} of the test rows, which look like a shutdown or a wrong lab; "
            "the test metrics include them."
        )
    if not learnt:
        faults.append(("not_usable", "The inputs explain almost none of the target in the training rows."))
    if len(actual) < MIN_TEST_ROWS:
        faults.append(
            ("weak", f"It was tested on {len(actual)} rows, and a judgement needs {MIN_TEST_ROWS} or more.")
        )
    if not len(actual):
        return Verdict(faults[0][0], [reason for _, reason in faults] + remarks)

    rmse, errors = _rms(estimates - actual), {name: _rms(rival - actual) for name, rival in rivals.items()}
    skill, within = _skill(rmse, errors["mean"]), _within(estimates, actual) if in_order else None
    own = f"{rmse:.3g} {unit or ''}".rstrip()
    against_mean = (
        f"Its test error is {own}, against {errors['mean']:.3g} for always giving the training mean"
    )
    gains = (rivals["mean"] - actual) ** 2 - (estimates - actual) ** 2
    doubt = gains.std() / (independent_count(gains) if in_order else len(gains)) ** 0.5
    if skill < NO_SKILL or (skill < GOOD_SKILL and gains.mean() < CLEAR_ERRORS * doubt):
        faults.append(("not_usable", f"{against_mean}: no real gain."))
    elif skill < GOOD_SKILL:
        faults.append(("weak", f"{against_mean}: it removes less than half of the squared error."))
    if within is not None and within < PERIOD_SKILL:
        reason = f"Within a period it follows {max(within, 0):.0%} of the movement"
        faults.append(("weak", f"{reason}; at most it tells one period's level from another's."))
    for name, words in (("linear", "A plain linear model"), ("last_result", "Holding the last lab result")):
        if name in errors and rmse > OUTDONE * errors[name] and _skill(rmse, errors["mean"]) < 0.9999:
            faults.append(
                ("weak", f"{words} does better, with a test error of {errors[name]:.3g} against {own}.")
            )

    faults.sort(key=lambda fault: fault[0] != "not_usable")
    grade, reasons = faults[0][0] if faults else "usable", [reason for _, reason in faults]
    return Verdict(grade, (reasons or [f"{against_mean}."]) + remarks, Baselines(**errors), skill, within)


def _rms(errors: Vector) -> float:
    return float(np.mean(errors**2) ** 0.5)


def _skill(error: float, baseline: float) -> float:
    return 1 - (error / baseline) ** 2 if baseline else 0.0


def _within(estimates: Vector, actual: Vector) -> float | None:
    """The median over periods, so that one which straddles a change of grade does not count."""
    periods = np.array_split(np.arange(len(actual)), max(1, min(PERIODS, len(actual) // PERIOD_ROWS)))
    skills = [
        _skill(float((estimates - actual)[p].std()), float(actual[p].std()))
        for p in periods
        if np.ptp(actual[p])
    ]
    return float(np.quantile(skills, 0.5, method="lower")) if skills else None
