"""A hundred faults on each stack, under uploads, jobs, readings and labs. It fails if anything is lost or wrong."""

import tempfile
from contextlib import nullcontext
from pathlib import Path

from benchmarks.report import print_table
from tests.harness import Postgres
from tests.harness.fault_run import fault_run

FAULTS = 100


def run(postgres: bool) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as folder, Postgres() if postgres else nullcontext() as server:
        return fault_run(Path(folder), server, FAULTS)


def main() -> None:
    embedded, postgres = run(False), run(True)
    print_table(
        "Acknowledged and checked through faults",
        ["", "SQLite", "Postgres"],
        ([name, f"{embedded[name]:,}", f"{postgres[name]:,}"] for name in embedded),
    )
