"""Metrics for Prometheus. Those of requests are this process's own; the rest are the whole installation's."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import get_args

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from softsense.api.context import Context, Service
from softsense.api.problems import DOCUMENTED
from softsense.core.sensor.health import State
from softsense.core.status import Status
from softsense.db import OUTAGES
from softsense.services import jobs
from softsense.services.sensors import views
from softsense.services.sensors.views import SensorSummary

router = APIRouter(tags=["health"], responses=DOCUMENTED)

ALL = 1_000_000


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(service: Service) -> Response:
    """Requests, the queue, jobs, and each sensor's status, health, bias and lab age."""
    text = generate_latest(REGISTRY) + generate_latest(_Installation(service))
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Installation(Collector):
    def __init__(self, service: Context) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        db, length = self._service.db, self._service.queue.length()
        yield Gauge("softsense_broker_up", "Whether the broker answers.", length is not None)
        if length is not None:
            yield Gauge("softsense_queue_messages", "Messages that wait for a worker.", length)
        try:
            (counts, oldest), sensors = jobs.census(db), views.list_all(db, None, ALL).items
        except OUTAGES:
            yield Gauge("softsense_database_up", "Whether the database answers.", 0)
            return
        yield Gauge("softsense_database_up", "Whether the database answers.", 1)
        yield Gauge("softsense_queue_wait_seconds", "The age of the oldest queued job.", _age(oldest) or 0)
        by_status = Gauge("softsense_jobs", "Jobs in each state.", labels=["status"])
        for status in get_args(jobs.Status):
            by_status.add_metric([status], counts.get(status, 0))
        yield by_status
        yield from _of_sensors(sensors)


def _of_sensors(sensors: list[SensorSummary]) -> Iterator[Metric]:
    statuses = Gauge(
        "softsense_sensor_status", "1 for the status of its latest value.", labels=["sensor", "status"]
    )
    states = Gauge("softsense_sensor_health", "1 for its state of health.", labels=["sensor", "state"])
    bias = Gauge("softsense_sensor_bias", "In the target's unit.", labels=["sensor"])
    lab = Gauge("softsense_sensor_lab_age_seconds", "Since the last lab was sampled.", labels=["sensor"])
    reading = Gauge("softsense_sensor_reading_age_seconds", "Since the latest reading.", labels=["sensor"])
    for sensor in sensors:
        for status in get_args(Status) if sensor.latest else ():
            statuses.add_metric([sensor.name, status], bool(sensor.latest and sensor.latest.status == status))
        for state in get_args(State):
            states.add_metric([sensor.name, state], sensor.health.state == state)
        numbers = sensor.bias, _age(sensor.last_lab_at), _age(sensor.latest.time if sensor.latest else None)
        for gauge, number in zip((bias, lab, reading), numbers, strict=True):
            if number is not None:
                gauge.add_metric([sensor.name], number)
    yield from (statuses, states, bias, lab, reading)


def _age(time: datetime | None) -> float | None:
    return (datetime.now(UTC) - time).total_seconds() if time else None
