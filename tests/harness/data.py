"""Files for the tests: a small made-up plant, and public data."""

import os
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
TAGS = ["feed", "temp", "pressure"]


def plant_csv(rows=100, **columns):
    """Hourly rows of TAGS and `rvp`. A keyword sets a column: a list of cells, or one for every row."""
    rng = np.random.default_rng(0)
    feed, temp, pressure = rng.uniform(-1, 1, (3, rows))
    table = {
        "time": np.datetime64("2026-03-01T00:00:00") + np.arange(rows).astype("m8[h]"),
        "feed": 100 + 10 * feed,
        "temp": 160 + 5 * temp,
        "pressure": 10 + pressure,
        "rvp": 55 - 6 * np.tanh(temp) + 2 * feed * pressure + rng.normal(0, 0.1, rows),
    } | columns
    cells = zip(*(np.broadcast_to(column, rows) for column in table.values()), strict=True)
    return "".join(",".join(map(str, line)) + "\n" for line in (table, *cells)).encode()


def public_file(name):
    """A file under SOFTSENSE_PUBLIC_DATA. Without it, the test is skipped."""
    folder = os.environ.get("SOFTSENSE_PUBLIC_DATA")
    if not folder or not Path(folder, name).is_file():
        pytest.skip(f"set SOFTSENSE_PUBLIC_DATA to a folder that holds {name}")
    return Path(folder, name)
