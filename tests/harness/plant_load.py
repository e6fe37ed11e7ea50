"""Clients that work through faults, remember what was acknowledged, and check it afterwards. The data are simulated."""

import random
import time
from collections import Counter
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.harness.api import ACTIVE, answer
from tests.harness.data import plant_csv
from tests.harness.processes import wait_for
from tests.harness.sensors import Sensor, delayed_model, live_rows, minutes

NUMBERS = ("value", "lower", "upper", "raw")


def acknowledged(send, *arguments, **options):
    """The answer, or None if the service was away or said that it is unavailable. Anything else is a fault."""
    try:
        response = send(*arguments, **options)
    except (httpx.NetworkError, httpx.RemoteProtocolError):
        return None
    if response.status_code == 503:
        return None
    assert response.is_success, f"{response.url}: {response.status_code}: {response.text[:1000]}"
    return response.json()


def numbers(prediction):
    return [prediction.get(name) for name in NUMBERS]


class Uploads:
    pause = 0.5

    def __init__(self, api, seed):
        self.api, self.random, self.sizes = api, random.Random(seed), {}

    def step(self):
        rows = self.random.choice([50, 500, 5_000])
        if dataset := acknowledged(self.api.post, "/datasets?name=load", content=plant_csv(rows)):
            self.sizes[dataset["id"]] = rows

    def check(self):
        """One whose answer was lost may be there too, but only whole."""
        stored = {one["id"]: one["rows"] for one in self.api.items("/datasets") if one["name"] == "load"}
        assert self.sizes.items() <= stored.items()
        for dataset_id, rows in stored.items():
            assert self.api.get(f"/datasets/{dataset_id}/file").content == plant_csv(rows)
            assert len(self.api.rows({"id": dataset_id}, offset=rows - 2)) == 2
        return {"uploads": len(self.sizes)}


class Jobs:
    """Each is the same seeded training, so each must give the same model, however often it is started."""

    pause = 0.2
    AT_ONCE = 3

    def __init__(self, api):
        self.api, self.active, self.ends = api, [], {}
        self.fields = {"method": "gdr", "hidden": [30, 30], "published": True, "max_iterations": 1_500}
        self.reference = api.train(**self.fields)

    def step(self):
        self._look()
        if len(self.active) < self.AT_ONCE and (job := acknowledged(self.api.post_job, **self.fields)):
            self.active.append(job["id"])

    def _look(self):
        for job_id in list(self.active):
            if (job := acknowledged(self.api.get, f"/jobs/{job_id}")) and job["status"] not in ACTIVE:
                self.ends[job_id] = job
                self.active.remove(job_id)

    def check(self):
        wait_for(lambda: not any(job["status"] in ACTIVE for job in self.api.items("/jobs")), "jobs to end")
        self._look()
        jobs, rows = {job["id"]: job for job in self.api.items("/jobs")}, self.api.rows(limit=5)
        assert {job_id: jobs[job_id] for job_id in self.ends} == self.ends, (
            "A job changed after it had ended."
        )
        made = Counter((model["job_id"], model["id"]) for model in self.api.items("/models"))
        assert made == Counter((job["id"], job["model_id"]) for job in jobs.values() if job["model_id"])
        errors = self.api.history({"id": self.reference["job_id"]})["train_rmse"]
        for job in self.ends.values():
            if job["status"] == "succeeded":
                assert self.api.predict({"id": job["model_id"]}, rows) == self.api.predict(
                    self.reference, rows
                )
                assert self.api.history(job)["train_rmse"] == errors
            else:
                assert "lost its worker 3 times" in job["error"]
        return {
            "jobs": len(self.ends),
            "jobs started again": sum(job["attempt"] > 1 for job in self.ends.values()),
            "jobs that lost three workers": sum(job["status"] == "failed" for job in self.ends.values()),
        }


class Feed:
    """Readings and labs for one sensor, each sent until it is acknowledged, and predictions between them.

    A twin that is given the same afterwards, with no faults, must answer with the same numbers.
    """

    pause = 0.05
    ROWS = 10_000

    def __init__(self, api, seed):
        self.api, self.random, self.model = api, random.Random(seed), delayed_model(api)
        self.sensor, self.rows = Sensor(api, self.model), live_rows()
        self.times = minutes(self.ROWS, datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1))
        self.sent, self.count, self.raw = [], 0, None
        for _ in range(3):
            self._read(self.model["history_rows"])

    def step(self):
        chance = self.random.random()
        if chance < 0.15:
            value = self.raw + self.random.gauss(0.5, 0.1)
            self._send(
                "labs", sample_id=f"lab-{len(self.sent)}", sampled_at=self.times[self.count - 1], value=value
            )
        elif chance < 0.4:
            past = self.model["history_rows"] + 1
            self._send("predict", rows=self.rows[:past], times=self.times[:past])
        elif self.count < self.ROWS:
            self._read(1)

    def _read(self, count):
        places = range(self.count, self.count + count)
        rows = [self.rows[place % len(self.rows)] for place in places]
        served = self._send("readings", rows=rows, times=[self.times[place] for place in places])
        self.count, self.raw = places.stop, served["predictions"][-1]["raw"] or self.raw

    def _send(self, route, **body):
        path = f"{self.sensor.path}/{route}"
        reply = wait_for(lambda: acknowledged(self.api.post, path, json=body) or time.sleep(0.1), route)
        self.sent.append((route, body, reply))
        return reply

    def check(self):
        twin, served, labs = Sensor(self.api, self.model), [], {}
        for route, body, reply in self.sent:
            calm = answer(self.api.post(f"{twin.path}/{route}", json=body))
            if route == "labs":
                assert reply == pytest.approx(calm, abs=1e-9)
                labs[body["sample_id"]] = body["value"]
                continue
            for ours, theirs in zip(reply["predictions"], calm["predictions"], strict=True):
                assert numbers(ours) == pytest.approx(numbers(theirs), abs=1e-9), (route, ours, theirs)
            if route == "readings":
                served += map(numbers, reply["predictions"])
        history = self.sensor.history(points=100_000)
        assert list(map(numbers, history["predictions"])) == served
        assert {lab["sample_id"]: lab["value"] for lab in history["labs"]} == labs
        routes = Counter(route for route, _, _ in self.sent)
        return {"readings": routes["readings"], "labs": routes["labs"], "predictions": routes["predict"]}
