"""MLServer, from its own environment, serving a scaler and an 8-10-1 network from scikit-learn."""

import json
import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import wrk
from softsense.core.arrays import Matrix, Vector
from tests.harness import ROOT, Process, free_port

PROGRAM = ROOT / ".venv/mlserver/bin/mlserver"
# Its quickest on one core: no worker processes, logging, metrics or compression.
SETTINGS = {
    "host": "127.0.0.1",
    "parallel_workers": 0,
    "debug": False,
    "metrics_endpoint": None,
    "gzip_enabled": False,
}


@contextmanager
def mlserver(inputs: Matrix, actual: Vector, batch: int) -> Iterator[str]:
    """The URL to infer at. It gathers up to `batch` requests into one call."""
    network = MLPRegressor(
        hidden_layer_sizes=(10,), activation="tanh", solver="lbfgs", tol=0.1, random_state=0
    )
    ports = {name: free_port() for name in ("http_port", "grpc_port", "metrics_port")}
    model = {
        "name": "peer",
        "implementation": "mlserver_sklearn.SKLearnModel",
        "parameters": {"uri": "model.joblib"},
    }
    url = f"http://127.0.0.1:{ports['http_port']}/v2/models/peer"

    def ready() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/ready", trust_env=False).is_success
        return False

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.joblib").write_bytes(
            pickle.dumps(make_pipeline(StandardScaler(), network).fit(inputs, actual))
        )
        (folder / "settings.json").write_text(json.dumps(SETTINGS | ports))
        batching = {"max_batch_size": batch, "max_batch_time": 0.001} if batch > 1 else {}
        (folder / "model-settings.json").write_text(json.dumps(model | batching))
        command = "taskset", "-c", wrk.SERVER_CORE, PROGRAM, "start", "."
        process = Process(*command, cwd=folder, log=folder / "log", env={"OMP_NUM_THREADS": 1})
        try:
            process.wait_until(ready, "MLServer being ready")
            yield f"{url}/infer"
        finally:
            process.kill()
