"""Stored readings: many sensors at once, and one that has run for a year."""

import asyncio
import json
import re
from collections.abc import Iterator
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from time import perf_counter

import numpy as np

from benchmarks.report import duration, print_table
from benchmarks.served import DELAYED, PLAIN, Served, as_rows, later_values, served
from tests.harness.sensors import Sensor, minutes

SENSORS, SECONDS, WARM_SECONDS = 500, 12, 2
DAY, LAB_MINUTES, TRIALS = 1440, 480, 40


async def post_every_second(ours: Served, path: str, bodies: list[bytes], first: float) -> list[float]:
    """Each delay counts from when the reading was due, so a slow answer cannot hide the next one's wait."""
    reader, writer = await asyncio.open_connection("127.0.0.1", ours.service.port)
    delays, headers = [], f"Host: 127.0.0.1\r\nAuthorization: Bearer {ours.key}\r\n"
    for second, body in enumerate(bodies):
        await asyncio.sleep(first + second - perf_counter())
        writer.write(f"POST {path} HTTP/1.1\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        delays.append(perf_counter() - first - second)
        assert json.loads(answer)["predictions"][0]["value"] is not None, answer
    writer.close()
    return delays[WARM_SECONDS:]


def fleet(ours: Served, name: str) -> Iterator[list[object]]:
    api, model = ours.service.api, ours.models[name]
    past = model["history_rows"] + 10
    rows = as_rows(later_values(1)[: past + SECONDS + WARM_SECONDS])
    sensors = [Sensor(api, model) for _ in range(SENSORS)]
    for sensor in sensors:
        sensor.read(rows[:past], minutes(past))
    bodies = [json.dumps({"rows": [row]}).encode() for row in rows[past:]]

    async def run() -> list[list[float]]:
        starts = perf_counter() + 1 + np.random.default_rng(0).random(SENSORS)
        paths = (f"/api/v1{sensor.path}/readings" for sensor in sensors)
        return await asyncio.gather(
            *(post_every_second(ours, path, bodies, start) for path, start in zip(paths, starts, strict=True))
        )

    for busy in (False, True):
        before = ours.service.stored()["readings"]
        with ours.training() if busy else nullcontext():
            delays = asyncio.run(run())
        lost = before + SENSORS * len(bodies) - ours.service.stored()["readings"]
        yield [name, "yes" * busy, *map(duration, np.quantile(delays, [0.5, 0.99])), lost]


def costs(ours: Served, days: int) -> list[float]:
    """The median time of a reading, a lab and a day's history, after so many days of minute readings and labs."""
    sensor, count = Sensor(ours.service.api, ours.models[DELAYED]), days * DAY
    end = datetime.now(UTC) - timedelta(minutes=1)
    rows, times = as_rows(later_values(days + 1)[: count + TRIALS]), minutes(count + TRIALS, end)
    noise = np.random.default_rng(0)
    for start in range(0, count, 10 * DAY):
        part = slice(start, min(start + 10 * DAY, count))
        for place, estimate in list(enumerate(sensor.read(rows[part], times[part])))[
            LAB_MINUTES - 1 :: LAB_MINUTES
        ]:
            sensor.lab(start + place, times[start + place], estimate["raw"] + noise.normal(0, 0.7))
    spent = []
    for place in range(count, count + TRIALS):
        marks = [perf_counter()]
        [estimate] = sensor.read([rows[place]], [times[place]])
        marks.append(perf_counter())
        sensor.lab(place, times[place], estimate["raw"])
        marks.append(perf_counter())
        sensor.api.get(f"{sensor.path}/history", params={"start": times[place - DAY + 1]}).raise_for_status()
        spent.append(np.diff([*marks, perf_counter()]))
    return list(np.median(spent, axis=0))


def main() -> None:
    fleets, ages = [], []
    for database in ("SQLite", "Postgres"):
        with served(postgres=database == "Postgres") as ours:
            fleets += [[database, *row] for name in (PLAIN, DELAYED) for row in fleet(ours, name)]
            pairs = zip(costs(ours, 1), costs(ours, 365), strict=True)
            ages.append(
                [
                    database,
                    *(f"{duration(new)}, then {duration(old)} ({old / new:.2f})" for new, old in pairs),
                ]
            )
    header = ["Database", "Model", "A job trains", "Median", "p99", "Lost"]
    print_table(f"{SENSORS} sensors, each storing a simulated reading every second", header, fleets)
    print_table(
        "A sensor after a day, then after a year", ["Database", "A reading", "A lab", "A day's history"], ages
    )
