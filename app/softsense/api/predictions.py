"""Routes for a model's predictions."""

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from softsense.api.bodies import json_response
from softsense.api.rows import ROWS_BODY, read_rows
from softsense.api.shortcut import Direct
from softsense.services import predictions
from softsense.services.predictions import Answer

router = APIRouter(prefix="/models", tags=["models"])


class Predictions(BaseModel):
    model_id: str
    predictions: list[Answer]


class Contribution(BaseModel):
    name: str
    value: float


class Explanation(BaseModel):
    prediction: Answer
    baseline: float | None = Field(description="The estimate with every input at its training mean.")
    contributions: list[Contribution] = Field(description="With the baseline they add up to the value.")


@router.post("/{model_id}/predict", response_model=Predictions, openapi_extra=ROWS_BODY)
async def predict(call: Direct, model_id: str) -> Response:
    """One prediction per row, in order. A row with a missing input is `bad`, and has no value."""
    service = call.service
    model = service.models.peek(model_id) or await service.models.get(model_id)
    rows, times = await call.work(read_rows, call.body, service.settings)
    if service.pool.takes(model, rows, times):
        found = [await service.pool.predict(model, model.predict, model.features.tags, rows[0])]
    else:
        found = await call.work(predictions.predict, model, rows, times)
    return json_response({"model_id": model_id, "predictions": found})


@router.post("/{model_id}/explain", response_model=Explanation, openapi_extra=ROWS_BODY)
async def explain(call: Direct, model_id: str) -> Response:
    """What each input contributed to the last row's prediction. Earlier rows are its past."""
    model = await call.service.models.get(model_id)
    return await run_in_threadpool(
        lambda: json_response(predictions.explain(model, *read_rows(call.body, call.service.settings)))
    )
