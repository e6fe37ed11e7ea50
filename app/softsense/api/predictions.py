"""Routes for a model's predictions."""

from datetime import datetime
from typing import Any, Literal

import numpy as np
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from softsense.api import examples
from softsense.api.bodies import JsonRoute, json_request, json_response, parse_json
from softsense.api.context import Service, context_of
from softsense.api.problems import describe
from softsense.core.model import Model
from softsense.core.series import Ticks
from softsense.errors import Invalid, TooLarge
from softsense.services import predictions
from softsense.services.times import ticks
from softsense.settings import Settings

router = APIRouter(prefix="/models", tags=["models"], route_class=JsonRoute)

# A smaller request is answered on the event loop, which costs less than handing it to a thread.
INLINE_BYTES = 20_000


class PredictionRequest(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [examples.PREDICTION]})

    rows: list[dict[str, Any]] = Field(
        fail_fast=True, description="Values by tag name. Key order does not matter; extra keys are ignored."
    )
    times: list[datetime] | None = Field(None, description="One for each row.")


class Reason(BaseModel):
    code: str = Field(examples=["missing", "out_of_range"])
    tag: str | None
    message: str


class Prediction(BaseModel):
    value: float | None
    lower: float | None
    upper: float | None
    status: Literal["good", "uncertain", "bad"]
    reasons: list[Reason]


class Predictions(BaseModel):
    model_id: str
    predictions: list[Prediction]


class Contribution(BaseModel):
    name: str
    value: float


class Explanation(BaseModel):
    prediction: Prediction
    baseline: float | None = Field(description="The estimate with every input at its training mean.")
    contributions: list[Contribution] = Field(description="With the baseline they add up to the value.")


ROWS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": PredictionRequest.model_json_schema()}},
    }
}


@router.post("/{model_id}/predict", response_model=Predictions, openapi_extra=ROWS_BODY)
async def predict(request: Request, model_id: str) -> Response:
    """One prediction per row, in order. A row with a missing input is `bad`, and has no value."""
    service = await context_of(request)
    body = await (await json_request(request)).body()
    model = service.models.fresh(model_id) or await run_in_threadpool(service.models.load, model_id)
    work = model_id, model, body, service.settings
    return _answer(*work) if len(body) < INLINE_BYTES else await run_in_threadpool(_answer, *work)


@router.post("/{model_id}/explain", response_model=Explanation, openapi_extra=ROWS_BODY)
async def explain(service: Service, request: Request, model_id: str) -> Response:
    """What each input contributed to the last row's prediction. Earlier rows are its past."""
    body = await (await json_request(request)).body()

    def answer() -> Response:
        return json_response(
            predictions.explain(service.models.load(model_id), *read_rows(body, service.settings))
        )

    return await run_in_threadpool(answer)


def _answer(model_id: str, model: Model, body: bytes, settings: Settings) -> Response:
    return json_response(
        {"model_id": model_id, "predictions": predictions.predict(model, *read_rows(body, settings))}
    )


def read_rows(body: bytes, settings: Settings) -> tuple[list[dict[str, Any]], Ticks | None]:
    max_rows = settings.max_request_rows
    too_many = TooLarge(
        f"The request has more than the limit of {max_rows:,} rows. "
        "Send them in parts, or raise SOFTSENSE_MAX_REQUEST_ROWS."
    )
    # Counting braces turns away a flood of rows before any memory is spent on it.
    if body.count(b"{") > 4 * max_rows + 1000:
        raise too_many
    try:
        request = PredictionRequest.model_validate(parse_json(body))
    except ValidationError as error:
        raise Invalid(describe(error.errors())) from None
    if len(request.rows) > max_rows:
        raise too_many
    if request.times is not None and len(request.times) != len(request.rows):
        raise Invalid(f"There are {len(request.rows)} rows but {len(request.times)} times. Send one per row.")
    times = np.array([ticks(time, settings.timezone) for time in request.times]) if request.times else None
    return request.rows, times
