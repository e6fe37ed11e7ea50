"""What lab feedback is worth on later data, and how soon health notices a drift."""

import numpy as np

from benchmarks import data
from benchmarks.accuracy import plants
from benchmarks.report import print_table
from softsense.core.arrays import Vector
from softsense.core.examples import Examples
from softsense.core.fit import fit
from softsense.core.plan import make_plan
from softsense.core.recipe import Recipe
from softsense.core.sensor.bias import GAINS, Tracker, Tuning
from softsense.core.sensor.health import assess
from softsense.core.sensor.upkeep import learn
from softsense.core.split import SplitRule
from softsense.core.training import Watch

LAB_EVERY = {"Tower": 1, "Turbine NOx": 24}
LABS_A_YEAR, RUNS, QUIET_LABS = 1095, 100, 50
# In standard errors of the model, for a target that varies five times as much.
TUNING = Tuning(GAINS, limit=10.0, target_deviation=5.0)
FAULTS = {
    "None": lambda labs: 0 * labs,
    "A drift of 1 in 30 labs": lambda labs: labs / 30,
    "A drift of 1 in 100 labs": lambda labs: labs / 100,
    "A step of 2": lambda labs: 2.0 * (labs > 0),
    "A step of 6": lambda labs: 6.0 * (labs > 0),
}


def replayed(name: str, examples: Examples, test_rows: int, lab_every: int = 1) -> list[object]:
    plan = make_plan(examples, Recipe(split=SplitRule(test_rows=test_rows)))
    replay = learn(plan, fit(plan, Watch()), lab_every)[1]
    errors = replay.rmse_without_feedback, replay.rmse_with_feedback
    return [
        name,
        replay.labs,
        replay.gain,
        *(f"{error:.4g}" for error in errors),
        f"{errors[1] / errors[0]:.3f}",
    ]


def lived(errors: Vector) -> tuple[Vector, list[str]]:
    tracker, residuals, states = Tracker.start(TUNING, 0.0), [], []
    for time, error in enumerate(errors.tolist()):
        residuals.append(error - tracker.bias)
        tracker.observe(time, error, 1.0, TUNING)
        states.append(assess(tracker, abs(tracker.bias) >= TUNING.limit, 0.0, "usable").state)
    return np.array(residuals[QUIET_LABS:]), states[QUIET_LABS:]


def alarms(fault: str) -> list[object]:
    labs = np.maximum(np.arange(QUIET_LABS + LABS_A_YEAR) - QUIET_LABS + 1, 0)
    noise = np.random.default_rng(0).normal(size=(RUNS, len(labs)))
    residuals, states = map(np.array, zip(*(lived(run + FAULTS[fault](labs)) for run in noise), strict=True))
    cells = []
    for raised in (states != "ok", states == "retrain"):
        if fault == "None":
            cells.append(
                f"{(np.diff(1 * raised) > 0).sum() / RUNS:.1f} a year, {raised.mean():.2%} of the time"
            )
        else:
            first = np.median(np.where(raised.any(axis=1), raised.argmax(axis=1) + 1, np.inf))
            cells.append(f"after {first:.0f} labs" if np.isfinite(first) else "not within a year")
    early = slice(LABS_A_YEAR if fault == "None" else 100)
    return [
        fault,
        *cells,
        f"{np.mean(residuals[:, early] ** 2) ** 0.5 / noise[:, QUIET_LABS:][:, early].std():.3f}",
    ]


def main() -> None:
    rows = [
        replayed(plant.name, plant.examples(), len(plant.rows) - plant.train_rows, LAB_EVERY[plant.name])
        for plant in plants()
        if plant.name in LAB_EVERY
    ]
    for name, drift in (("steady", 0), ("drifting", 1)):
        rows += [
            replayed(f"Simulated FCC, {name}, seed {seed}", data.simulated_fcc(120, seed, drift=drift), 120)
            for seed in range(3)
        ]
    header = ["Data", "Labs", "Gain from training", "RMSE without", "RMSE with", "Ratio"]
    print_table("The test period replayed with lab feedback", header, rows)
    header = ["Fault, in standard errors", "`watch` or worse", "`retrain`", "Error over the noise"]
    print_table("Health on simulated residuals, with three labs a day", header, map(alarms, FAULTS))
