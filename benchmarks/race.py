"""Time to the error that torch-levenberg-marquardt reaches in 50 iterations."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from benchmarks import data, ours, race_peers
from benchmarks.report import duration, print_table
from softsense.core.arrays import Matrix, Vector
from softsense.core.network import Network

CASES = {
    "200 rows, 8-10-1": (data.eight_inputs, 10),
    "Concrete": (data.concrete, 20),
    "Power plant": (data.power_plant, 20),
    "SRU": (data.sru, 20),
    "Turbine": (data.turbine, 20),
}
SEEDS = range(9)
SLOW_PEER_SEEDS = 5
PEER_ITERATIONS = 50
LINE = 1.01
# The other peers are given up after this many times the torch peer's time.
PATIENCE = 5


@dataclass(frozen=True)
class Heat:
    line: float
    peer: float
    ours: float


def run_heats(rows: Matrix, units: int, same_start: bool) -> Iterator[Heat]:
    settings, columns = race_peers.fastest_torch_settings(rows, units), data.as_columns(rows)
    ours.train(columns, hidden=(units,), max_iterations=8)
    for seed in SEEDS:
        weights = Network(rows.shape[1] - 1, (units,)).first_weights(np.random.default_rng(seed))
        curve = race_peers.torch_curve(
            rows, units, seed, PEER_ITERATIONS, weights if same_start else None, **settings
        )
        line = LINE * curve[-1][1]
        peer = next(seconds for seconds, rmse in curve if rmse <= line)
        yield Heat(line, peer, our_seconds(columns, units, seed, line, peer))


def our_seconds(columns: dict[str, Vector], units: int, seed: int, line: float, limit: float) -> float:
    """From before the checks and scaling, which the peer is spared, to the loop's last look at its clock."""
    readings = [perf_counter()]

    def clock() -> float:
        readings.append(perf_counter())
        return readings[-1]

    budget = {"target_rmse": line, "max_iterations": 10**6, "max_seconds": limit}
    fitted, _ = ours.train(columns, clock, hidden=(units,), seed=seed, **budget)
    return readings[-1] - readings[0] if fitted.metrics["train"].rmse <= line else math.inf


def main() -> None:
    scaled = {}
    for name, (load, units) in CASES.items():
        rows = load()
        scaled[name] = (rows - rows.mean(axis=0)) / rows.std(axis=0), units
    own_start = {name: list(run_heats(*case, same_start=False)) for name, case in scaled.items()}
    _print_race("Race, each from its own first weights", own_start)
    _print_race(
        "Race from identical weights", {n: list(run_heats(*c, same_start=True)) for n, c in scaled.items()}
    )
    print_table(
        "Other peers to the same line: their time over ours",
        ["Data", "SciPy least_squares", "MLPRegressor"],
        ([name, *_other_peers(*scaled[name], heats[:SLOW_PEER_SEEDS])] for name, heats in own_start.items()),
    )


def _print_race(title: str, results: dict[str, list[Heat]]) -> None:
    rows, ratios = [], []
    for name, heats in results.items():
        peer, own = np.median([(heat.peer, heat.ours) for heat in heats], axis=0)
        ratios.append(peer / own)
        lost = sum(math.isinf(heat.ours) for heat in heats)
        rows.append([name, duration(peer), duration(own), f"{peer / own:.1f}", f"{lost} of {len(heats)}"])
    rows.append(["Geometric mean", "", "", f"{math.prod(ratios) ** (1 / len(ratios)):.1f}", ""])
    print_table(title, ["Data", "Peer", "Ours", "Ratio", "Never crossed"], rows)


def _other_peers(rows: Matrix, units: int, heats: list[Heat]) -> Iterator[str]:
    own, peer = np.median([(heat.ours, heat.peer) for heat in heats], axis=0)
    for seconds_to in (race_peers.scipy_seconds, race_peers.sklearn_seconds):
        theirs = np.median([seconds_to(rows, units, s, h.line, PATIENCE * peer) for s, h in enumerate(heats)])
        yield f"over {PATIENCE * peer / own:.0f}" if math.isinf(theirs) else f"{theirs / own:.0f}"
