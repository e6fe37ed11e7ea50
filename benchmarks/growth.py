"""How Marquardt's time and memory grow with the rows."""

import tracemalloc

import numpy as np

from benchmarks import data, ours
from benchmarks.report import duration, print_table

INPUTS, HIDDEN, ITERATIONS = 30, (20,), 30


def seconds_per_iteration(rows: int, published: bool) -> float:
    columns, iterations = data.simulated_columns(rows, INPUTS), 3 if published else ITERATIONS
    runs = (
        ours.train(columns, hidden=HIDDEN, seed=s, published=published, max_iterations=iterations)
        for s in range(3)
    )
    return float(np.median([history[-1].seconds / (len(history) - 1) for _, history in runs]))


def peak_over_data(rows: int, published: bool) -> float:
    """Every array held at the worst moment, the data among them, over the data alone."""
    tracemalloc.start()
    columns = data.simulated_columns(rows, INPUTS)
    ours.train(columns, hidden=HIDDEN, published=published, max_iterations=2 if published else ITERATIONS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / sum(column.nbytes for column in columns.values())


def main() -> None:
    table = []
    for published in (False, True):
        small, middle, large = (seconds_per_iteration(rows, published) for rows in (10**4, 10**5, 10**6))
        table.append(
            [
                "As published" if published else "Default",
                duration(small),
                f"{duration(middle)} ({middle / small:.1f} times)",
                f"{duration(large)} ({large / middle:.1f} times)",
                f"{peak_over_data(10**6, published):.2f}",
            ]
        )
    header = [
        "Marquardt, 30-20-1",
        "10,000 rows",
        "100,000 rows",
        "1,000,000 rows",
        "Peak memory over the data",
    ]
    print_table("Time per iteration, and memory at a million rows", header, table)
