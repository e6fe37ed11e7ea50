"""Filling a store with one of everything, and reading all of it back.

`python -m tests.stores.contents` writes this release's store, and what it told, beside this file.
"""

import gzip
import json
import tempfile
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from softsense.core.simulator import minute_data
from softsense.db.backup import back_up
from softsense.services import keys
from softsense.tables import write_csv
from tests.harness import Service
from tests.harness.api import answer
from tests.harness.sensors import Sensor, minutes

FOLDER = Path(__file__).parent
END = datetime(2025, 2, 1, tzinfo=UTC)


def fill(service):
    """With simulated data. Gives an admin key."""
    api, (tags, labs) = service.api, minute_data(12)
    some = {name: tags.columns[name][::10] for name in ("feed_flow", "bottom_temp", "top_pressure")}
    dataset = api.upload(write_csv(some, tags.times[::10]))
    job = {"lab_dataset_id": api.upload(write_csv(labs.columns, labs.times))["id"]}
    formulas = {"formulas": {"ratio": "bottom_temp / top_pressure"}, "filters": ["feed_flow > 10"]}
    models = [api.train(dataset, **job, method="auto"), api.train(dataset, **job, **formulas, hidden=[3, 2])]
    comparison = {
        "dataset_id": dataset["id"],
        "target": "rvp",
        "methods": ["gdr", "taguchi"],
        "max_iterations": 5,
    }
    for member in answer(api.post("/comparisons", json=comparison | job), 202)["jobs"]:
        api.wait_until(member, status="succeeded")
    sensor = Sensor(api, models[1], gain=0.3, tag_map={"feed_flow": {"scale": 1.01}})
    sensor.deploy(models[0])
    rows, times = api.rows(dataset, limit=60), minutes(600, END)[::10]
    served = sensor.read(rows, times)
    for place in range(40, 60, 3):
        sensor.lab(f"lab {place}", times[place], served[place]["raw"] + 1 + 50 * (place == 46))
    sensor.act("void", start=times[40], end=times[41])
    sensor.act("freeze")
    api.wait_until(answer(api.post(f"{sensor.path}/retrain"), 202), status="succeeded")
    assert sensor.get()["challenger"]
    keys.create(service.db, "plant", "plant", [sensor.name])
    key = keys.create(service.db, "admin", "admin")
    api.headers["Authorization"] = f"Bearer {key}"
    return key


def told(api):
    """The service's answers about everything that it stores, by path."""
    found = {f"/{kind}": api.items(f"/{kind}") for kind in ("datasets", "jobs", "models", "comparisons")}
    details = {"/datasets": ["/rows"], "/jobs": ["/history"], "/models": ["/report"], "/comparisons": [""]}
    for kind, endings in details.items():
        paths = [f"{kind}/{item['id']}{ending}" for item in found[kind] for ending in endings]
        found |= {path: api.read(path, **{"limit": 60} if kind == "/datasets" else {}) for path in paths}
    for dataset in filter(lambda dataset: dataset["file_bytes"], found["/datasets"]):
        found[f"file {dataset['id']}"] = api.get(f"/datasets/{dataset['id']}/file").text
    request = found[f"/datasets/{found['/datasets'][-1]['id']}/rows"]
    for model in found["/models"]:
        found[f"predictions {model['id']}"] = api.predict(model, **request)
    for name in (sensor["name"] for sensor in api.items("/sensors")):
        found[name] = {
            # The latest value tells its own age.
            "state": api.read(f"/sensors/{name}") | {"latest": None},
            "history": api.read(f"/sensors/{name}/history", tags=True),
            "changes": api.items(f"/sensors/{name}/changes"),
            "predictions": answer(api.post(f"/sensors/{name}/predict", json=request)),
        }
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder)) as running:
        record = {"key": fill(running), "told": told(running.api)}
        back_up(running.db, store := Path(folder, "store"))
        for ending, data in {"db": store.read_bytes(), "json": json.dumps(record).encode()}.items():
            (FOLDER / f"{version('softsense')}.{ending}.gz").write_bytes(gzip.compress(data, mtime=0))
