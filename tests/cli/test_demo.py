import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from softsense import Client
from softsense.cli.demo import SENSOR, catch_up
from softsense.cli.demo_unit import Unit
from tests.harness import Service, program, run

LAST_WORDS = "\ncurl "


@pytest.mark.slow
def test_the_demo_compares_the_methods_runs_a_live_sensor_and_adds_nothing_when_run_again(tmp_path):
    program("curl")
    with Service(tmp_path, workers=2, arguments=["--demo", "--data-dir", "plant data"]) as service:
        demo, api = service.processes["serve"], service.api
        demo.wait_for_output(LAST_WORDS)
        assert "276 rows of simulated FCC" in demo.output
        auto, *compared = api.items("/models")
        assert (auto["method"], auto["verdict"]["grade"], len(compared)) == ("auto", "usable", 3)
        for model in compared:
            assert re.search(rf"{model['method']}\t.*\t{model['metrics']['test']['rmse']:.4g}\t", demo.output)

        [line] = re.findall(rf"^curl {service.url}/.*", demo.output, re.MULTILINE)
        sensor = json.loads(run("sh", "-c", line, cwd=tmp_path).stdout)
        assert (sensor["latest"]["status"], sensor["health"]["state"], sensor["unit"]) == (
            "good",
            "ok",
            "kPa",
        )
        assert datetime.now(UTC) - datetime.fromisoformat(sensor["last_lab_at"]) < timedelta(hours=9.1)
        stored = {kind: api.items(f"/{kind}") for kind in ("datasets", "jobs", "models")}
        assert all("simulated" in dataset["name"] for dataset in stored["datasets"])

        service.kill()
        service.start()
        service.processes["serve"].wait_for_output(LAST_WORDS)
        assert {kind: api.items(f"/{kind}") for kind in stored} == stored
        assert [(each["version"], each["latest"]["status"]) for each in api.items("/sensors")] == [
            (1, "good")
        ]
        assert [path.name for path in (tmp_path / "serve").iterdir()] == ["plant data"]


@pytest.mark.stack("embedded")
def test_the_unit_sends_each_minute_once_and_each_lab_an_hour_after_its_sample(service):
    client, unit = Client(service.url, api_key=""), Unit()
    client.sensors.deploy(SENSOR, service.api.model["id"])
    drawn = datetime.now(UTC).replace(hour=6, minute=0, second=0, microsecond=0) - timedelta(days=1)
    client.sensors.post_readings(SENSOR, unit.reading(drawn, drawn), drawn)
    for minutes, labs in ((59, []), (60, [drawn]), (60, [drawn]), (62, [drawn])):
        catch_up(client, unit, client.sensors.get(SENSOR), drawn + timedelta(minutes=minutes, seconds=5))
        history = client.sensors.history(SENSOR)
        assert (history.count, [lab.sampled_at for lab in history.labs]) == (minutes + 1, labs)
    client.sensors.delete(SENSOR)
