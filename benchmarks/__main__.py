"""Runs the named benchmarks, or all but the long ones, on one thread."""

import argparse
import importlib

from threadpoolctl import threadpool_limits

from benchmarks.report import print_machine

BENCHMARKS = [
    "nist",
    "race",
    "growth",
    "solvers",
    "jobs",
    "upload",
    "accuracy",
    "feedback",
    "serving",
    "readings",
    "workers",
    "interfaces",
    "pages",
]
# These take many minutes each, and run only when named.
LONG = ["sizing", "faults", "soak"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS + LONG))
modules = [importlib.import_module(f"benchmarks.{name}") for name in parser.parse_args().names or BENCHMARKS]
with threadpool_limits(1):
    print_machine()
    for module in modules:
        module.main()
