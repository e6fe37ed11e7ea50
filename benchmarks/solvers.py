"""What an iteration of each method costs, and how much of that is passes over the rows."""

import cProfile
import pstats

from benchmarks import data, ours
from benchmarks.report import duration, print_table
from softsense.core.solvers import METHODS

SIZES = {"200 rows": 200, "20,000 rows": 20_000}
PASSES = {"errors", "error_and_gradient", "curvature"}
SECONDS = 0.5


def measure(method: str, rows: int) -> tuple[str, str]:
    columns, recipe = data.as_columns(data.eight_inputs(rows)), {"method": method, "hidden": (10,)}
    history = ours.train(columns, **recipe, max_seconds=SECONDS)[1]
    with cProfile.Profile() as profile:
        ours.train(columns, **recipe, max_seconds=SECONDS)
    timings = pstats.Stats(profile).get_stats_profile()
    inside = sum(entry.cumtime for name, entry in timings.func_profiles.items() if name in PASSES)
    return duration(history[-1].seconds / (len(history) - 1)), f"{inside / timings.total_tt:.0%}"


def main() -> None:
    print_table(
        "An iteration of each method, 8-10-1",
        ["Method", *(cell for size in SIZES for cell in (size, "In passes"))],
        (
            [method, *(cell for rows in SIZES.values() for cell in measure(method, rows))]
            for method in METHODS
        ),
    )
