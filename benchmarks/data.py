"""The benchmarks' data, each as an array (rows, inputs + 1) whose last column is the target.

The public files are read here with plain library calls, so that no peer depends on Softsense's own reader.
"""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from python_calamine import CalamineWorkbook

from softsense.core import simulator
from softsense.core.arrays import Matrix, Vector
from softsense.core.examples import Examples, undelayed
from softsense.core.features import FeatureSet, History
from softsense.core.series import Series, Ticks, counted_times, hold_sampled, spacing

# The service's default: the tags of the ten minutes before a lab are averaged.
LAB_WINDOW_MINUTES = 10


def public(name: str) -> Path:
    folder = os.environ.get("SOFTSENSE_PUBLIC_DATA")
    if not folder or not (path := Path(folder, name)).exists():
        sys.exit(f"Set SOFTSENSE_PUBLIC_DATA to the folder that holds {name}; see docs/development.md.")
    return path


def concrete() -> Matrix:
    rows = np.loadtxt(public("plants/cement_strength.txt"), delimiter=",", skiprows=1)
    # The file is sorted by mixture. This is the order of pandas' sample(frac=1, random_state=0).
    return rows[np.random.RandomState(0).permutation(len(rows))]


def power_plant() -> Matrix:
    sheet = CalamineWorkbook.from_path(public("plants/Folds5x2_pp.xlsx")).get_sheet_by_index(0)
    return np.array(sheet.to_python()[1:], float)


def sru() -> Matrix:
    return np.delete(np.loadtxt(public("plants/SRU_data.txt"), skiprows=1), 5, axis=1)


def debutanizer() -> Matrix:
    return np.loadtxt(public("plants/debutanizer_data.txt"), skiprows=2)


def turbine() -> Matrix:
    files = [public(f"plants/gas-turbine/gt_{year}.csv") for year in range(2011, 2016)]
    return np.delete(np.vstack([np.loadtxt(file, delimiter=",", skiprows=1) for file in files]), 9, axis=1)


def tower() -> tuple[Matrix, Ticks]:
    """With each row's date."""
    cells = np.loadtxt(public("plants/distillation-tower.csv"), str, delimiter=",", skiprows=1)
    return cells[:, 1:].astype(float), cells[:, 0].astype("datetime64[us]").astype(np.int64)


def eight_inputs(rows: int = 200, seed: int = 0) -> Matrix:
    """A stand-in for Wu and He's Case 2, whose formula is unreadable, from the same kinds of term."""
    x = np.random.default_rng(seed).uniform(1, 3, (8, rows))
    y = (
        np.exp(x[0] * np.log(x[1]) / 3) * x[2] / (x[3] + x[4])
        + np.log(x[5]) * np.log(x[6])
        + x[4] * np.sin(x[7])
    )
    return np.vstack([x, y]).T


def simulated_columns(rows: int, inputs: int, seed: int = 0) -> dict[str, Vector]:
    """Correlated inputs and a curved, noisy target `y`, of any size, made without large temporaries."""
    rng = np.random.default_rng(seed)
    common = rng.normal(size=rows)
    columns = {f"x{place}": common + rng.normal(size=rows) for place in range(inputs)}
    pairs = zip(columns.values(), reversed(columns.values()), strict=True)
    return columns | {"y": sum(np.tanh(a) * np.cos(b / 2) for a, b in pairs) + 0.3 * rng.normal(size=rows)}


def as_columns(rows: Matrix) -> dict[str, Vector]:
    *inputs, target = np.ascontiguousarray(rows.T)
    return {f"x{place}": values for place, values in enumerate(inputs)} | {"y": target}


def in_time(columns: Mapping[str, Vector], times: Ticks | None = None) -> Examples:
    """Rows with timestamps, or without them a sequence. The target is `y`."""
    examples = Examples.of_columns(columns, "y")
    clock = counted_times(len(examples.actual)) if times is None else times
    inputs = replace(examples.inputs, step=spacing(clock), timed=times is not None)
    return replace(examples, inputs=inputs, history=History(clock, _series(columns, clock)))


def simulated_fcc(days: int, seed: int = 0, irrelevant: int = 0, drift: float = 0.0) -> Examples:
    """Labs against minute tags. The irrelevant tags are those of other simulated units, so they wander alike."""
    tags, labs = simulator.minute_data(days, seed, drift)
    others = (simulator.minute_data(days, 1000 * (seed + 1) + unit)[0] for unit in range(irrelevant))
    extra = islice((values for unit in others for values in unit.columns.values()), irrelevant)
    columns = tags.columns | {f"other_{place}": values for place, values in enumerate(extra)}
    times, moments = tags.times.astype(np.int64), labs.times.astype(np.int64)
    series = _series(columns, times)
    return Examples(
        simulator.TARGET,
        labs.columns[simulator.TARGET],
        {tag: values.at(moments) for tag, values in series.items()},
        FeatureSet(undelayed(list(columns)), step=spacing(times), timed=True, average=LAB_WINDOW_MINUTES),
        History(moments, series),
        labs=True,
    )


def _series(columns: Mapping[str, Vector], times: Ticks) -> dict[str, Series]:
    hold = hold_sampled(times)
    return {name: Series(times, values, hold) for name, values in columns.items()}
