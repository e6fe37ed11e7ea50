"""Routes for a sensor's labs and its bias."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from softsense.api.bodies import JsonRoute
from softsense.api.context import Caller, Service
from softsense.api.sensors import changed
from softsense.api.uploads import ONE_OF_FEW, UPLOAD, receive_file
from softsense.services.sensors import actions, lab_files, labs
from softsense.services.sensors.actions import BiasAction
from softsense.services.sensors.lab_files import LabFileAnswer
from softsense.services.sensors.labs import LabAnswer, LabResult
from softsense.services.sensors.views import SensorDetail
from softsense.services.times import all_in_zone
from softsense.tables import ReadOptions

router = APIRouter(prefix="/sensors", tags=["sensors"], route_class=JsonRoute)


class LabFileOptions(ReadOptions):
    column: str | None = Field(None, description="The one with the results. Default: the model's target.")


@router.post("/{name}/labs")
def post_lab(service: Service, by: Caller, name: str, result: LabResult) -> LabAnswer:
    """Compare a result with the raw prediction at its sample time, however late it comes."""
    answer = labs.enter(service.db, name, all_in_zone(result, service.settings.timezone), by)
    service.sensors.forget(name)
    return answer


@router.post("/{name}/lab-file", dependencies=ONE_OF_FEW, openapi_extra={"requestBody": UPLOAD})
async def upload_labs(
    service: Service, by: Caller, request: Request, name: str, options: Annotated[LabFileOptions, Query()]
) -> LabFileAnswer:
    """Enter every result in a file, which is read as a dataset would be."""
    data, _, reading = await receive_file(service, request, options)
    answer = await run_in_threadpool(lab_files.enter, service.db, name, data, options.column, reading, by)
    service.sensors.forget(name)
    return answer


@router.delete("/{name}/labs/{sample_id:path}", status_code=204)
def retract_lab(service: Service, by: Caller, name: str, sample_id: str) -> None:
    labs.retract(service.db, name, sample_id, by)
    service.sensors.forget(name)


@router.post("/{name}/bias")
def act_on_bias(service: Service, by: Caller, name: str, action: BiasAction) -> SensorDetail:
    """Freeze the bias, resume it, set it, or void the labs of a period."""
    actions.act(service.db, name, all_in_zone(action, service.settings.timezone), by)
    return changed(service, name)
