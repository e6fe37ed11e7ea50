from prometheus_client.parser import text_string_to_metric_families

from tests.harness.sensors import Sensor, ago


def test_metrics_cover_requests_the_queue_jobs_and_each_sensor(api):
    sensor, sampled = Sensor(api, api.model), ago(hours=1)
    [served] = sensor.read([{"feed": 100, "temp": 161, "pressure": 10}], [sampled])
    sensor.lab("a", sampled, served["raw"])
    sensor.act("set", value=0.25)
    families = text_string_to_metric_families(api.get(f"{api.root}/metrics").text)
    found = {
        (s.name.removeprefix("softsense_"), *s.labels.values()): s.value for f in families for s in f.samples
    }
    assert found["request_seconds_count", "post_readings", "200"] >= 1
    assert found["request_seconds_count", "post_lab", "200"] >= 1
    assert found["jobs", "succeeded"] >= 1
    assert (found["database_up",], found["broker_up",], found["queue_wait_seconds",]) == (1, 1, 0)
    assert [found["sensor_status", sensor.name, status] for status in ("good", "bad")] == [0, 1]
    assert (found["sensor_health", sensor.name, "ok"], found["sensor_bias", sensor.name]) == (1, 0.25)
    assert 3600 <= found["sensor_lab_age_seconds", sensor.name] < 3700
