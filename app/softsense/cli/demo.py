"""The demonstration: the whole job on simulated data, through the public API.

Each step first looks for what an earlier run made, so a second run adds nothing.
"""

import io
import os
import time
from datetime import UTC, datetime, timedelta

from softsense.cli import views
from softsense.cli.demo_unit import LAB_DELAY, MINUTE, RECENT_DAYS, TRAINING_DAYS, Unit
from softsense.cli.output import line, measure, say
from softsense.client import Client, Refused
from softsense.client.jobs import ACTIVE
from softsense.client.shapes import Dataset, Job, SensorDetail, Training
from softsense.core.simulator import LAB_NOISE, TARGET, Records, steady_rows
from softsense.errors import SoftsenseError
from softsense.services.simulation import as_csv

SENSOR = "simulated-rvp"
METHODS = ("marquardt", "gdr", "taguchi")
# The paper's network and test rows.
PAPER: Training = {"hidden": [10], "test_rows": 76}
# A lab this soon after the first reading would find the model without its past.
WARM_UP = timedelta(hours=6)


def run_demo(url: str) -> None:
    try:
        client, unit = Client(url), Unit()
        _compare(client)
        catch_up(client, unit, _sensor(client, unit), datetime.now(UTC))
        _introduce(client)
        _keep_feeding(client, unit)
    except SoftsenseError as error:
        say(f"The demo has stopped, and the server goes on. {error}")


def _keep_feeding(client: Client, unit: Unit) -> None:
    """Until the sensor is deleted, or the key is no longer good."""
    while True:
        time.sleep(60 - time.time() % 60)
        try:
            catch_up(client, unit, client.sensors.get(SENSOR), datetime.now(UTC))
        except SoftsenseError as error:
            if isinstance(error, Refused) and error.status in (401, 403, 404):
                raise
            say(f"The simulated unit could not send its reading. {error}")


def catch_up(client: Client, unit: Unit, sensor: SensorDetail, now: datetime) -> None:
    """Send what the sensor has not had: a reading for each minute, and each lab once it is reported."""
    now, live = now.replace(second=0, microsecond=0), sensor.created_at
    first = oldest = now - timedelta(days=RECENT_DAYS)
    if sensor.latest:
        # Its last minute again, in case a lab was due then and the run ended first.
        first = max(first, sensor.latest.time.replace(second=0, microsecond=0))
    unsent: list[datetime] = []
    for minute in (first + step * MINUTE for step in range((now - first) // MINUTE + 1)):
        unsent.append(minute)
        sampled = minute - LAB_DELAY
        result = unit.lab(live, sampled) if sampled >= oldest + WARM_UP else None
        if result is not None or minute == now:
            client.sensors.post_readings(SENSOR, [unit.reading(live, each) for each in unsent], unsent)
            unsent = []
        if result is not None:
            client.sensors.post_lab(SENSOR, f"simulated-{sampled:%Y%m%d-%H%M}", sampled, result)


def _compare(client: Client) -> None:
    rows = _dataset(client, "fcc-simulated", steady_rows())
    line()
    line(f"The papers' methods on {rows.rows} rows of simulated FCC stabiliser data.")
    line(f"Errors are in kPa, and the simulated lab's own is {LAB_NOISE:g}.")
    line()
    jobs = _earlier(client, rows, METHODS) or client.comparisons.submit(rows, TARGET, METHODS, **PAPER).jobs
    views.methods(client, client.jobs.wait_for_all(jobs))
    line()


def _sensor(client: Client, unit: Unit) -> SensorDetail:
    if any(sensor.name == SENSOR for sensor in client.sensors.list()):
        return client.sensors.get(SENSOR)
    line(f"Training `auto` on {TRAINING_DAYS} days of simulated minute tags and labs.")
    tags, labs = (
        _dataset(client, f"fcc-simulated-{part}", records)
        for part, records in zip(("tags", "labs"), unit.past(datetime.now(UTC)), strict=True)
    )
    [job] = _earlier(client, tags, ("auto",)) or [
        client.jobs.submit(tags, TARGET, labs=labs, lab_delay_seconds=LAB_DELAY.total_seconds())
    ]
    model = client.models.get(str(client.jobs.wait(job).model_id))
    line(f"Verdict: {model.verdict.grade}. {model.verdict.reasons[0]}")
    line()
    return client.sensors.deploy(SENSOR, model)


def _dataset(client: Client, stem: str, records: Records) -> Dataset:
    name = f"{stem} (demo)"
    for dataset in client.datasets.list():
        if dataset.name == name:
            return dataset
    file = io.BytesIO(as_csv(records))
    file.name = f"{stem}.csv"
    return client.datasets.upload(file, name=name)


def _earlier(client: Client, dataset: Dataset, methods: tuple[str, ...]) -> list[Job]:
    """Each method's first job on the dataset that is under way or still has its model, if all have one."""
    models = {model.id for model in client.models.list()}
    first = {
        job.method: job
        for job in client.jobs.list()
        if (job.dataset_id, job.target) == (dataset.id, TARGET)
        and (job.status in ACTIVE or job.model_id in models)
    }
    return [first[method] for method in methods] if first.keys() >= set(methods) else []


def _introduce(client: Client) -> None:
    sensor = client.sensors.get(SENSOR)
    if sensor.latest:
        line(
            f"The sensor {SENSOR} is live: {measure(sensor.latest.value, sensor.unit)} ({sensor.latest.status})."
        )
    line("The simulated unit sends it a reading every minute, and a lab every eight hours.")
    line()
    line(f"Watch it at {client.url}/ or ask from another terminal:")
    line()
    key = ' -H "Authorization: Bearer $SOFTSENSE_API_KEY"' if os.environ.get("SOFTSENSE_API_KEY") else ""
    print(f"curl {client.url}/api/v1/sensors/{SENSOR}{key}", flush=True)
