"""A small client for the REST API."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import httpx

from softsense.errors import SoftsenseError

Json = dict[str, Any]


class Client:
    def __init__(self, url: str) -> None:
        self._http = httpx.Client(base_url=f"{url}/api/v1", timeout=60, trust_env=False)

    def upload(self, path: Path) -> Json:
        with path.open("rb") as file:
            return self._call("POST", "/datasets", files={"file": file})

    def train(self, progress: Callable[[float], None], **request: Any) -> Json:
        """Post a job, wait for it, and return it."""
        job = self._call("POST", "/jobs", json=request)
        while job["status"] in ("queued", "running"):
            job = self._call("GET", f"/jobs/{job['id']}", params={"wait": 0.1})
            progress(job["progress"])
        if job["status"] != "succeeded":
            raise SoftsenseError(job["error"] or "The job was cancelled.")
        return job

    def history(self, job_id: str) -> Json:
        return self._call("GET", f"/jobs/{job_id}/history")

    def model(self, model_id: str) -> Json:
        return self._call("GET", f"/models/{model_id}")

    def predict(self, model_id: str, rows: Sequence[Mapping[str, float]]) -> list[Json]:
        return list(self._call("POST", f"/models/{model_id}/predict", json={"rows": rows})["predictions"])

    def _call(self, method: str, path: str, **arguments: Any) -> Json:
        response = self._http.request(method, path, **arguments)
        if response.is_error:
            raise SoftsenseError(response.json()["detail"])
        return dict(response.json())
