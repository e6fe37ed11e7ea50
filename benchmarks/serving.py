"""Requests per second beside MLServer: one core for the server, and wrk on another."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from functools import partial

import numpy as np

from benchmarks import wrk
from benchmarks.mlserver_peer import mlserver
from benchmarks.report import duration, print_table
from benchmarks.served import DELAYED, PLAIN, Served, as_rows, later_values, served
from softsense.core.arrays import Matrix
from softsense.core.simulator import TAGS, TARGET, steady_rows
from tests.harness.sensors import Sensor

SECONDS, ROUNDS = 2, 5
BATCH_ROWS = 1000
# Each load, as the rows in a request and the connections.
ALONE, SINGLE, BATCH = (1, 1), (1, 32), (BATCH_ROWS, 4)
PEER_BATCHES = (1, 16, 32)

Load = tuple[int, int]
Run = Callable[[], wrk.Rate]


def tensor(values: Matrix) -> dict:
    return {
        "inputs": [{"name": "x", "datatype": "FP64", "shape": values.shape, "data": values.ravel().tolist()}]
    }


def best_peers(servers: ExitStack, values: Matrix) -> dict[Load, Run]:
    """For each load, MLServer at the best of its settings."""
    columns = steady_rows().columns
    x = np.array([columns[tag] for tag in TAGS]).T
    urls = [servers.enter_context(mlserver(x, columns[TARGET], batch)) for batch in PEER_BATCHES]
    best = {}
    for rows, connections in (ALONE, SINGLE, BATCH):
        runs = [partial(wrk.load, url, tensor(values[:rows]), connections, SECONDS) for url in urls]
        best[rows, connections] = runs[np.argmax(np.median(_in_turn(runs), axis=0)[:, 0])]
    return best


def cases(ours: Served, values: Matrix) -> Iterator[tuple[str, str, str, dict, Load]]:
    for name, model in ours.models.items():
        sensor, past = Sensor(ours.service.api, model), model["history_rows"]
        body, sent = {"rows": as_rows(values[: past + 1])}, f"1 row and {past} before it" if past else "1 row"
        if name == PLAIN:
            path = f"/api/v1/models/{model['id']}/predict"
            yield name, f"{sent}, model", path, body, SINGLE
            yield name, f"{sent}, one connection", path, body, ALONE
        yield name, f"{sent}, sensor", f"/api/v1{sensor.path}/predict", body, SINGLE
        own = values[:, [TAGS.index(tag["name"]) for tag in model["inputs"]]]
        yield name, "1,000 rows, `/v2`", f"/v2/models/{sensor.name}/infer", tensor(own), BATCH


def main() -> None:
    values, table = later_values(1)[:BATCH_ROWS], []
    with ExitStack() as servers:
        peers, ours = best_peers(servers, values), servers.enter_context(served())
        listed = list(cases(ours, values))
        for busy in (False, True):
            with ours.training() if busy else nullcontext():
                for name, sent, path, body, load in listed:
                    if not (busy and (name == DELAYED or load == ALONE)):
                        run = partial(wrk.load, ours.service.url + path, body, load[1], SECONDS, ours.key)
                        table.append([name, sent, "yes" * busy, *_figures(_in_turn([run, peers[load]]))])
    header = [
        "Model",
        "Request",
        "A job trains",
        "Requests a second",
        "p99",
        "MLServer's",
        "Its p99",
        "Ratio",
    ]
    print_table("Serving simulated FCC rows on one core", header, table)


def _in_turn(runs: list[Run]) -> np.ndarray:
    """As (rounds, runs, figures). Taking turns shares out the changes in a virtual machine's speed."""
    return np.array([[run() for run in runs] for _ in range(ROUNDS)])


def _figures(rounds: np.ndarray) -> list[str]:
    low, ratio, high = np.percentile(rounds[:, 0, 0] / rounds[:, 1, 0], [0, 50, 100])
    sides = [cell for rate, p99 in np.median(rounds, axis=0) for cell in (f"{rate:,.0f}", duration(p99))]
    return [*sides, f"{ratio:.1f} ({low:.1f} to {high:.1f})"]
