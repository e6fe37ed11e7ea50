"""Real processes for the tests: the service on either stack, and a client for it.

The fixtures in tests/conftest.py hand these out.
"""

from tests.harness.api import ENDLESS, Api, refusal
from tests.harness.data import ROOT, TAGS, plant_csv, public_file
from tests.harness.processes import SOFTSENSE, Process, free_port, program, run, wait_for
from tests.harness.servers import Postgres, Redis
from tests.harness.service import Service

__all__ = [
    "ENDLESS",
    "ROOT",
    "SOFTSENSE",
    "TAGS",
    "Api",
    "Postgres",
    "Process",
    "Redis",
    "Service",
    "free_port",
    "plant_csv",
    "program",
    "public_file",
    "refusal",
    "run",
    "wait_for",
]
