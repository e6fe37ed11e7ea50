"""Routes for a sensor's predictions: asking for them, storing them, and reading them back."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from softsense.api.bodies import json_response
from softsense.api.context import Service
from softsense.api.rows import ROWS_BODY, read_rows
from softsense.api.shortcut import Direct
from softsense.core.status import Prediction
from softsense.errors import Invalid
from softsense.services.predictions import values_of
from softsense.services.sensors import history
from softsense.services.sensors.intake import parts
from softsense.services.sensors.labs import Lab
from softsense.services.sensors.views import SensorAnswer, Served
from softsense.services.sensors.windows import BEGINNING, END
from softsense.services.times import Time, now_ticks, ticks

router = APIRouter(prefix="/sensors", tags=["sensors"])


class SensorPredictions(BaseModel):
    model_id: str
    version: int
    predictions: list[SensorAnswer]


class Stored(Served):
    tags: dict[str, float] | None = Field(None, description="If asked for: the reading, after the tag map.")


class SensorHistory(BaseModel):
    count: int = Field(description="The predictions in the range, before thinning.")
    predictions: list[Stored]
    labs: list[Lab]


@router.post("/{name}/predict", response_model=SensorPredictions, openapi_extra=ROWS_BODY)
async def predict_with_sensor(call: Direct, name: str) -> Response:
    """As for a model, with the sensor's tag map, bias and doubts. It stores nothing, and uses nothing stored."""
    service = call.service
    sensor = service.sensors.peek(name) or await service.sensors.get(name)
    rows, times = await call.work(read_rows, call.body, service.settings)
    if service.pool.takes(sensor.model, rows, times):
        found = [await service.pool.predict(sensor, sensor.predict, sensor.sources, rows[0])]
    else:
        found = await call.work(
            lambda: sensor.predict(values_of(sensor.sources, rows), times) if rows else []
        )
    return json_response({"model_id": sensor.model_id, "version": sensor.version, "predictions": found})


@router.post("/{name}/readings", response_model=SensorPredictions, openapi_extra=ROWS_BODY)
async def post_readings(call: Direct, name: str) -> Response:
    """Store rows, and answer once they are safe. Stored rows are their past. One row may omit `times`, for now."""
    rows, times = await call.work(read_rows, call.body, call.service.settings)
    if times is None and len(rows) > 1:
        raise Invalid(
            f"There are {len(rows):,} rows and no `times`. Only a single row may leave out its time."
        )
    moments = [now_ticks()] * len(rows) if times is None else times.tolist()
    served: dict[int, Prediction] = {}
    for delivery in parts(name, rows, moments):
        receipt = await asyncio.wrap_future(call.service.intake.submit(delivery))
        served |= receipt.predictions
        if receipt.changed_bias:
            call.service.sensors.forget(name)
    predictions = [served[time] for time in moments]
    return json_response(
        {"model_id": receipt.model_id, "version": receipt.version, "predictions": predictions}
    )


@router.get("/{name}/history", response_model=SensorHistory, responses={200: {"content": {"text/csv": {}}}})
def get_sensor_history(
    service: Service,
    name: str,
    start: Time | None = None,
    end: Time | None = None,
    points: Annotated[
        int, Query(ge=5, le=100_000, description="More are thinned, keeping every spike.")
    ] = 10_000,
    tags: Annotated[bool, Query(description="Give each prediction's reading too.")] = False,
    format: Annotated[
        Literal["json", "csv"], Query(description="CSV has every prediction, and no labs.")
    ] = "json",
) -> Response:
    """Predictions as they were served, and labs, from `start` to `end`."""
    zone = service.settings.timezone
    first, last = ticks(start, zone) if start else BEGINNING, ticks(end, zone) if end else END
    if last < first:
        raise Invalid("`end` is before `start`.")
    if format == "csv":
        return StreamingResponse(history.as_csv(service.db, name, first, last), media_type="text/csv")
    return json_response(history.get(service.db, name, first, last, points, tags))
