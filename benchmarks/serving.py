"""Requests per second beside MLServer: one core for the server, and wrk on another."""

from contextlib import nullcontext

import numpy as np

from benchmarks import wrk
from benchmarks.mlserver_peer import mlserver
from benchmarks.report import duration, print_table
from benchmarks.served import DELAYED, PLAIN, as_rows, later_values, served
from softsense.core.arrays import Matrix
from softsense.core.simulator import TAGS, TARGET, steady_rows
from tests.harness.sensors import Sensor

SECONDS, ROUNDS = 2, 3
CONNECTIONS, BATCH_CONNECTIONS, BATCH_ROWS = 32, 4, 1000


def tensor(values: Matrix) -> dict:
    return {
        "inputs": [{"name": "x", "datatype": "FP64", "shape": values.shape, "data": values.ravel().tolist()}]
    }


def rate(url: str, body: dict, connections: int, key: str | None = None) -> wrk.Rate:
    return wrk.Rate(
        *np.median([wrk.load(url, body, connections, SECONDS, key) for _ in range(ROUNDS)], axis=0)
    )


def peer_rates(values: Matrix) -> list[wrk.Rate]:
    """For one row on one connection, one row on many, and many rows; each at the best of its settings."""
    columns, rates = steady_rows().columns, []
    for batch in (1, CONNECTIONS // 2, CONNECTIONS):
        with mlserver(np.array([columns[tag] for tag in TAGS]).T, columns[TARGET], batch) as url:
            loads = (values[:1], 1), (values[:1], CONNECTIONS), (values, BATCH_CONNECTIONS)
            rates.append([rate(url, tensor(rows), connections) for rows, connections in loads])
    return list(map(max, zip(*rates, strict=True)))


def main() -> None:
    values = later_values(1)[:BATCH_ROWS]
    alone, one, many = peer_rates(values)
    table = [
        ["MLServer", "1 row", "", *_figures(one, one)],
        ["MLServer", "1 row, one connection", "", *_figures(alone, alone)],
        ["MLServer", "1,000 rows", "", *_figures(many, many)],
    ]
    with served() as ours:
        api, cases = ours.service.api, []
        for name, model in ours.models.items():
            sensor, rows = Sensor(api, model), model["history_rows"] + 1
            body, sent = (
                {"rows": as_rows(values[:rows])},
                "1 row" if rows == 1 else f"1 row and {rows - 1} before it",
            )
            if name == PLAIN:
                cases.append(
                    (name, f"{sent}, model", f"/api/v1/models/{model['id']}/predict", body, CONNECTIONS, one)
                )
                cases.append((name, f"{sent}, one connection", *cases[-1][2:4], 1, alone))
            own = values[:, [TAGS.index(tag["name"]) for tag in model["inputs"]]]
            cases += [
                (name, f"{sent}, sensor", f"/api/v1{sensor.path}/predict", body, CONNECTIONS, one),
                (
                    name,
                    "1,000 rows, `/v2`",
                    f"/v2/models/{sensor.name}/infer",
                    tensor(own),
                    BATCH_CONNECTIONS,
                    many,
                ),
            ]
        for busy in (False, True):
            with ours.training() if busy else nullcontext():
                for name, sent, path, body, connections, peer in cases:
                    if not (busy and (name == DELAYED or connections == 1)):
                        found = rate(api.root + path, body, connections, ours.key)
                        table.append([name, sent, "yes" * busy, *_figures(found, peer)])
    header = ["Model", "Request", "A job trains", "Requests a second", "p99", "Times MLServer's rate"]
    print_table("Serving simulated FCC rows on one core", header, table)


def _figures(found: wrk.Rate, peer: wrk.Rate) -> list[str]:
    return [f"{found.per_second:,.0f}", duration(found.p99), f"{found.per_second / peer.per_second:.1f}"]
