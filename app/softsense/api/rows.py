"""The body of a request for predictions."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from softsense.api import examples
from softsense.api.bodies import parse_json
from softsense.api.problems import describe
from softsense.core.series import Ticks
from softsense.errors import Invalid, TooLarge
from softsense.services.times import Time, ticks
from softsense.settings import Settings


class PredictionRequest(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [examples.PREDICTION]})

    rows: list[dict[str, Any]] = Field(
        fail_fast=True, description="Values by tag name. Key order does not matter; extra keys are ignored."
    )
    times: list[Time] | None = Field(None, description="One for each row.")


ROWS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": PredictionRequest.model_json_schema()}},
    }
}


def read_rows(body: bytes, settings: Settings) -> tuple[list[dict[str, Any]], Ticks | None]:
    # Counting braces turns away a flood of rows before any memory is spent on it.
    check_count((body.count(b"{") - 1000) // 4, settings)
    try:
        request = PredictionRequest.model_validate(parse_json(body))
    except ValidationError as error:
        raise Invalid(describe(error.errors())) from None
    check_count(len(request.rows), settings)
    if request.times is not None and len(request.times) != len(request.rows):
        raise Invalid(f"There are {len(request.rows)} rows but {len(request.times)} times. Send one per row.")
    times = np.array([ticks(time, settings.timezone) for time in request.times]) if request.times else None
    return request.rows, times


def check_count(rows: int, settings: Settings) -> None:
    if rows > settings.max_request_rows:
        raise TooLarge(
            f"The request has more than the limit of {settings.max_request_rows:,} rows. "
            "Send them in parts, or raise SOFTSENSE_MAX_REQUEST_ROWS."
        )
