"""Load from wrk on the second core, against a server that is pinned to the first."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import psutil

SERVER_CORE, LOAD_CORE = 0, 1
SCRIPT = """
wrk.method = "POST"
wrk.body = io.open("body", "rb"):read("*a")
function done(summary, latency)
  local e = summary.errors
  print(string.format("[%d, %d, %d, %d]", summary.requests, summary.duration, latency:percentile(99),
    e.connect + e.read + e.write + e.status + e.timeout))
end
"""


class Rate(NamedTuple):
    per_second: float
    p99: float


def pin(process: psutil.Process, core: int) -> None:
    for thread in process.threads():
        psutil.Process(thread.id).cpu_affinity([core])


def load(url: str, body: object, connections: int, seconds: int, key: str | None = None) -> Rate:
    headers = ["Content-Type: application/json", *[f"Authorization: Bearer {key}"] * bool(key)]
    options = [
        "-t1",
        f"-c{connections}",
        f"-d{seconds}s",
        "-s",
        "post.lua",
        *(f"-H{line}" for line in headers),
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "post.lua").write_text(SCRIPT)
        Path(folder, "body").write_text(json.dumps(body))
        output = subprocess.check_output(
            ["taskset", "-c", str(LOAD_CORE), "wrk", *options, url], cwd=folder, text=True
        )
    requests, microseconds, p99, failures = json.loads(output.splitlines()[-1])
    assert not failures, output
    return Rate(requests / microseconds * 1e6, p99 / 1e6)
