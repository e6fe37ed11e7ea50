"""Printing results as Markdown, ready for the docs."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path

from threadpoolctl import threadpool_info

PACKAGES = ["softsense", "numpy", "scipy", "torch", "torch-levenberg-marquardt", "scikit-learn"]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_machine() -> None:
    cpuinfo = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    kernels = {f"{i['internal_api']} {i['architecture']}" for i in threadpool_info() if "architecture" in i}
    installed = {package.name.replace("_", "-"): package.version for package in metadata.distributions()}
    print(
        f"{names[0] if names else platform.processor()}, {os.cpu_count()} cores; BLAS: {', '.join(kernels)}"
    )
    print(
        f"Python {platform.python_version()};",
        ", ".join(f"{p} {installed[p]}" for p in PACKAGES if p in installed),
    )


def duration(seconds: float) -> str:
    if seconds == float("inf"):
        return "never"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"
