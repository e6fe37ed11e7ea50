"""The benchmarks' data, each as an array (rows, inputs + 1) whose last column is the target.

The public files are read here with plain library calls, so that no peer depends on Softsense's own reader.
"""

import os
import sys
from pathlib import Path

import numpy as np
from python_calamine import CalamineWorkbook

from softsense.core.arrays import Matrix, Vector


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
