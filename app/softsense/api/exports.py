"""Routes that carry a model out and in, and its predictions for a whole dataset."""

import re
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from softsense.api.bodies import json_request
from softsense.api.context import Service
from softsense.core.model import Model
from softsense.services import datasets, exchange, models, scoring
from softsense.services.reports import ModelSummary

router = APIRouter(prefix="/models", tags=["models"])

FILE = {"schema": {"type": "string", "format": "binary"}}
EXPORT = {"application/json": {"schema": {"type": "object", "description": "A model's JSON export."}}}


def _model(service: Service, model_id: str) -> Model:
    return models.load(service.db, model_id)


Loaded = Annotated[Model, Depends(_model)]


def _gives(content: dict[str, Any]) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": content}}}


@router.post("", status_code=201, openapi_extra={"requestBody": {"required": True, "content": EXPORT}})
async def import_model(service: Service, request: Request) -> ModelSummary:
    """Store a model that was exported as JSON, under a new id. Its predictions are the same."""
    body = await (await json_request(request)).body()
    return await run_in_threadpool(lambda: models.add_imported(service.db, exchange.read(body)))


@router.get("/{model_id}/export", **_gives(EXPORT | {"application/octet-stream": FILE}))
def export_model(
    service: Service, model_id: str, model: Loaded, format: Literal["json", "onnx"] = "json"
) -> Response:
    """JSON is for another installation and for `softsense.load`; ONNX is for any ONNX runtime."""
    summary = models.get(service.db, model_id)
    headers = _download(model, f"{summary.id}.{format}")
    if format == "json":
        content = exchange.write(model, summary, models.report(service.db, model_id))
        return Response(content, 200, headers, "application/json")
    # Imported here, so that only a server which exports pays for loading onnx.
    from softsense.onnx_export import to_onnx

    return Response(to_onnx(model, summary.verdict.grade), 200, headers, "application/octet-stream")


@router.get("/{model_id}/score", **_gives({"text/csv": FILE}))
def score_dataset(service: Service, model: Loaded, dataset_id: str) -> Response:
    """One line for each row of a stored dataset: its time if it has one, value, lower, upper, status, reasons."""
    lines = scoring.score(service.db, model, datasets.get(service.db, dataset_id))
    return StreamingResponse(lines, 200, _download(model, "scores.csv"), "text/csv")


def _download(model: Model, ending: str) -> dict[str, str]:
    """The file is named after the target, in characters that are harmless in a header, a shell or a path."""
    stem = "_".join(re.findall(r"[A-Za-z0-9]+", model.target.name))[:60] or "model"
    return {
        "Content-Disposition": f'attachment; filename="{stem}-{ending}"',
        "X-Content-Type-Options": "nosniff",
    }
