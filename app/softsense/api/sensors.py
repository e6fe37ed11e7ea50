"""Routes for sensors and their models."""

from typing import Annotated

from fastapi import APIRouter, Path

from softsense.api.bodies import JsonRoute
from softsense.api.context import Caller, Cursor, Limit, Service
from softsense.services.jobs import Job
from softsense.services.records import Page
from softsense.services.sensors import changes, deployment, retraining, views
from softsense.services.sensors.changes import Change
from softsense.services.sensors.deployment import Deployment, ModelChoice
from softsense.services.sensors.options import SensorOptions
from softsense.services.sensors.views import SensorDetail, SensorSummary

router = APIRouter(prefix="/sensors", tags=["sensors"], route_class=JsonRoute)

NewName = Annotated[
    str,
    Path(
        pattern=r"^\w[\w.:-]*$",
        max_length=100,
        description="Letters, digits and `_ . : -`.",
        examples=["rvp"],
    ),
]


def changed(service: Service, name: str) -> SensorDetail:
    """The answer to a change, which this process then serves at once, and the others within a second."""
    service.sensors.forget(name)
    return views.get(service.db, name)


@router.put("/{name}")
def deploy_sensor(service: Service, by: Caller, name: NewName, request: Deployment) -> SensorDetail:
    """Make the sensor, or make this model its next version. A repeat adds none."""
    deployment.deploy(service.db, name, request, by)
    return changed(service, name)


@router.get("")
def list_sensors(service: Service, cursor: Cursor = None, limit: Limit = 100) -> Page[SensorSummary]:
    return views.list_all(service.db, cursor, limit)


@router.get("/{name}")
def get_sensor(service: Service, name: str) -> SensorDetail:
    retraining.adopt(service.db, name)
    return views.get(service.db, name)


@router.patch("/{name}")
def configure_sensor(service: Service, by: Caller, name: str, request: SensorOptions) -> SensorDetail:
    """Change the settings that are given. Null restores a default."""
    deployment.configure(service.db, name, request, by)
    return changed(service, name)


@router.delete("/{name}", status_code=204)
def delete_sensor(service: Service, name: str) -> None:
    """Remove the sensor with its readings, labs and log. Its models stay."""
    deployment.remove(service.db, name)
    service.sensors.forget(name)


@router.post("/{name}/rollback")
def roll_back_sensor(service: Service, by: Caller, name: str) -> SensorDetail:
    """Return to the version that the present one replaced."""
    deployment.roll_back(service.db, name, by)
    return changed(service, name)


@router.put("/{name}/challenger")
def set_challenger(service: Service, by: Caller, name: str, request: ModelChoice) -> SensorDetail:
    """Run a model in shadow, on the same readings and labs. To promote it, deploy it."""
    deployment.challenge(service.db, name, request, by)
    return changed(service, name)


@router.delete("/{name}/challenger", status_code=204)
def remove_challenger(service: Service, by: Caller, name: str) -> None:
    deployment.challenge(service.db, name, None, by)


@router.post("/{name}/retrain", status_code=202)
def retrain_sensor(service: Service, by: Caller, name: str) -> Job:
    """Train again on the original data plus the stored readings and labs. The result becomes the challenger."""
    return retraining.retrain(service.db, service.queue, name, by)


@router.get("/{name}/changes")
def list_sensor_changes(
    service: Service, name: str, cursor: Cursor = None, limit: Limit = 100
) -> Page[Change]:
    return changes.list_all(service.db, name, cursor, limit)
