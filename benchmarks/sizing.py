"""What a site of 5,000 sensors asks of one API process and its database."""

from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

from sqlalchemy import text

from benchmarks.report import duration, print_table
from benchmarks.served import DELAYED, Served, as_rows, later_values, served
from tests.harness.sensors import Sensor, minutes

SENSORS, CLIENTS, ROUNDS = 5_000, 8, 3
STORE_BYTES = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    "postgresql": "SELECT pg_database_size(current_database())",
}


def measure(ours: Served) -> dict[str, str]:
    api, model, server = ours.service.api, ours.models[DELAYED], ours.service.processes["serve"].handle
    past = model["history_rows"] + 10
    rows, times = as_rows(later_values(1)[: past + ROUNDS]), minutes(past + ROUNDS)
    sensors = [Sensor(api, model) for _ in range(SENSORS)]

    def store_bytes() -> int:
        with ours.service.db.read() as connection:
            return connection.scalar(text(STORE_BYTES[connection.dialect.name]))

    def send(part: slice) -> None:
        with ThreadPoolExecutor(CLIENTS) as clients:
            list(clients.map(lambda sensor: sensor.read(rows[part], times[part]), sensors))

    def seconds_to_get(url: str) -> str:
        began = perf_counter()
        api.get(url).raise_for_status()
        return duration(perf_counter() - began)

    empty = store_bytes()
    send(slice(past))
    cpu = sum(server.cpu_times()[:2])
    for place in range(past, len(rows)):
        send(slice(place, place + 1))
    cpu = sum(server.cpu_times()[:2]) - cpu
    return {
        "The API's CPU time for one reading of every sensor": duration(cpu / ROUNDS),
        "The API's memory": f"{server.memory_info().rss / 1e6:,.0f} MB",
        "Disk for a reading": f"{(store_bytes() - empty) / SENSORS / len(rows):,.0f} bytes",
        "`GET /metrics`": seconds_to_get(f"{api.root}/metrics"),
        "Listing 1,000 sensors": seconds_to_get("/sensors?limit=1000"),
    }


def main() -> None:
    columns = []
    for postgres in (False, True):
        with served(postgres) as ours:
            columns.append(measure(ours))
    print_table(
        f"{SENSORS:,} sensors with delays, on simulated data",
        ["Measure", "SQLite", "Postgres"],
        ([name, *(column[name] for column in columns)] for name in columns[0]),
    )
