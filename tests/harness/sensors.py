"""A sensor seen from a plant system, and simulated FCC data to feed it that end now."""

import json
import secrets
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np

from softsense.core.simulator import TAGS, minute_data, steady_rows
from softsense.tables import write_csv
from tests.harness.api import answer

TRAINING_DAYS, LIVE_MINUTES = 30, 3 * 1440


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def minutes(count, end=None):
    """Times a minute apart, the last of them now."""
    end = end or datetime.now(UTC).replace(microsecond=0)
    return [(end - timedelta(minutes=back)).isoformat() for back in reversed(range(count))]


@cache
def _unit():
    return minute_data(TRAINING_DAYS + LIVE_MINUTES // 1440, drift=0)


@cache
def delayed_model(api):
    """A linear model with delays, of the simulated unit's first month."""
    end = _unit()[0].times[-LIVE_MINUTES]

    def upload(records):
        early = records.times < end
        return api.upload(write_csv({n: c[early] for n, c in records.columns.items()}, records.times[early]))

    tags, labs = map(upload, _unit())
    model = api.train(tags, lab_dataset_id=labs["id"], method="linear")
    assert model["history_rows"] > 5
    return model


@cache
def untimed_model(api):
    """Of the same unit, from rows without timestamps."""
    return api.train(api.upload(write_csv(steady_rows().columns, None)))


def live_rows(count=LIVE_MINUTES):
    """Rows that `delayed_model` has not seen."""
    values = np.array([_unit()[0].columns[tag][-LIVE_MINUTES:][:count] for tag in TAGS])
    return [dict(zip(TAGS, row, strict=True)) for row in values.T.tolist()]


def codes(prediction):
    return {reason["code"] for reason in prediction["reasons"]}


class Sensor:
    def __init__(self, api, model, **settings):
        self.api, self.name = api, f"s-{secrets.token_hex(4)}"
        self.path = f"/sensors/{self.name}"
        self.deploy(model, **settings)

    def deploy(self, model, **settings):
        return answer(self.api.put(self.path, json={"model_id": model["id"], **settings}))

    def get(self):
        return self.api.read(self.path)

    def post(self, route, **body):
        return answer(self.api.post_text(f"{self.path}/{route}", json.dumps(body)))

    def configure(self, **settings):
        return answer(self.api.patch(self.path, json=settings))

    def predict(self, rows, times=None):
        return self.post("predict", rows=rows, times=times)["predictions"]

    def read(self, rows, times=None):
        return self.post("readings", rows=rows, times=times)["predictions"]

    def lab(self, sample_id, sampled_at, value):
        return self.post("labs", sample_id=sample_id, sampled_at=sampled_at, value=value)

    def act(self, action, **fields):
        return self.post("bias", action=action, **fields)

    def history(self, **query):
        return self.api.read(f"{self.path}/history", **query)
