"""A client with short ways to do what most tests need. Paths are under /api/v1."""

import json
from functools import cached_property
from pathlib import Path

import httpx

from tests.harness.data import plant_csv
from tests.harness.processes import DEADLINE_SECONDS, wait_for

ACTIVE = ("queued", "running")
# Job fields for training that ends only by `max_seconds` or by being cancelled.
ENDLESS = {"method": "gdr", "hidden": [100, 100], "published": True, "max_iterations": 10**9}


def answer(response, status=200):
    """The body of an answer that must have this status and be strict JSON."""
    assert response.status_code == status, f"{response.status_code}: {response.text[:1000]}"

    def refuse(constant):
        raise AssertionError(f"The answer holds {constant}, which is not JSON.")

    return json.loads(response.content, parse_constant=refuse)


def refusal(response, status=422):
    """The `detail` of an answer that must be a problem document with this status."""
    problem = answer(response, status)
    assert response.headers["content-type"] == "application/problem+json"
    assert problem["status"] == status
    assert problem["title"]
    return problem["detail"]


class Api(httpx.Client):
    """`get`, `post` and `delete` give the raw response. The other methods expect success and give JSON."""

    def __init__(self, url, key=None):
        # A new connection each time, since a kept one may belong to a server that has been killed.
        limits = httpx.Limits(max_keepalive_connections=0)
        super().__init__(base_url=f"{url}/api/v1", timeout=DEADLINE_SECONDS, trust_env=False, limits=limits)
        self.root = url
        if key:
            self.headers["Authorization"] = f"Bearer {key}"

    def is_ready(self):
        try:
            return self.get(f"{self.root}/health/ready").is_success
        except httpx.TransportError:
            return False

    def read(self, path, **query):
        return answer(self.get(path, params=query))

    def items(self, path, **query):
        """Every item of a paged list."""
        page = self.read(path, **query)
        return page["items"] + (self.items(path, **query | {"cursor": page["next"]}) if page["next"] else [])

    def post_text(self, path, text):
        """Post JSON as it is spelt, such as with NaN."""
        return self.post(path, content=text, headers={"Content-Type": "application/json"})

    def upload(self, file=None, **options):
        """A new dataset from a path, text or bytes; by default from `plant_csv()`."""
        if isinstance(file, Path):
            name, data = file.name, file.read_bytes()
        else:
            name, data = "plant.csv", plant_csv() if file is None else file
        return answer(self.post("/datasets", files={"file": (name, data)}, params=options), 201)

    @cached_property
    def dataset(self):
        """`plant_csv()`, uploaded once. Tests share it, so none deletes it."""
        return self.upload()

    @cached_property
    def model(self):
        """A model of `dataset`, shared in the same way."""
        return self.train()

    def post_job(self, dataset=None, target="rvp", **fields):
        """The raw response, for tests of refusals. The method is the quickest, unless a test names one."""
        request = {
            "dataset_id": (dataset or self.dataset)["id"],
            "target": target,
            "method": "marquardt",
            **fields,
        }
        return self.post("/jobs", json=request)

    def submit(self, dataset=None, target="rvp", **fields):
        return answer(self.post_job(dataset, target, **fields), 202)

    def job(self, job):
        """The job as it is now."""
        return self.read(f"/jobs/{job['id']}")

    def history(self, job):
        return self.read(f"/jobs/{job['id']}/history")

    def wait_until(self, job, seconds=DEADLINE_SECONDS, **fields):
        """The job, once it has these values, such as `status="running", attempt=2`."""

        def reached():
            now = self.job(job)
            if fields.items() <= now.items():
                return now
            assert now["status"] in ACTIVE, f"The job ended without reaching {fields}: {now}"
            return None

        return wait_for(reached, f"a job with {fields}", seconds)

    def train(self, dataset=None, target="rvp", **fields):
        """Post a job, wait for it to succeed, and give its model."""
        job = self.wait_until(self.submit(dataset, target, **fields), status="succeeded")
        return self.read(f"/models/{job['model_id']}")

    def start_long_job(self, dataset=None, **fields):
        """A running job that goes on until it is cancelled, or for `max_seconds`."""
        return self.wait_until(self.submit(dataset, **ENDLESS | fields), status="running")

    def cancel(self, job):
        return answer(self.post(f"/jobs/{job['id']}/cancel"))

    def cancel_all(self):
        for job in self.items("/jobs"):
            if job["status"] in ACTIVE:
                self.post(f"/jobs/{job['id']}/cancel")

    def rows(self, dataset=None, **query):
        return self.read(f"/datasets/{(dataset or self.dataset)['id']}/rows", **query)["rows"]

    def predict(self, model, rows, **fields):
        body = json.dumps({"rows": rows, **fields})
        return answer(self.post_text(f"/models/{model['id']}/predict", body))["predictions"]
