"""Routes for models."""

from fastapi import APIRouter, Response

from softsense.api.bodies import json_response
from softsense.api.context import Cursor, Limit, Service
from softsense.services import models
from softsense.services.records import Page
from softsense.services.reports import ModelSummary, Report

router = APIRouter(prefix="/models", tags=["models"])


@router.get("")
def list_models(service: Service, cursor: Cursor = None, limit: Limit = 100) -> Page[ModelSummary]:
    return models.list_all(service.db, cursor, limit)


@router.get("/{model_id}")
def get_model(service: Service, model_id: str) -> ModelSummary:
    return models.get(service.db, model_id)


@router.delete("/{model_id}", status_code=204)
def delete_model(service: Service, model_id: str) -> None:
    models.delete(service.db, model_id)
    service.models.forget(model_id)


@router.get("/{model_id}/report", response_model=Report)
def get_model_report(service: Service, model_id: str) -> Response:
    """Estimates beside actual values, response curves, the candidates tried, and the rows distrusted."""
    return json_response(models.report(service.db, model_id))
