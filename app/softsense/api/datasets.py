"""Routes for datasets."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from softsense.api.bodies import JsonRoute, json_response
from softsense.api.context import Cursor, Limit, Service
from softsense.api.rows import PredictionRequest
from softsense.services import columns, datasets, joining
from softsense.services.datasets import Dataset
from softsense.services.records import Page

router = APIRouter(prefix="/datasets", tags=["datasets"], route_class=JsonRoute)


class JoinRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    dataset_ids: list[str] = Field(min_length=2, max_length=200)
    name: str | None = Field(None, max_length=200)


@router.post("/join", status_code=201)
def join_datasets(service: Service, request: JoinRequest) -> Dataset:
    """Make one dataset of several: more months of the same tags, or more tags for the same months."""
    return joining.join(service.db, request.dataset_ids, request.name)


@router.get("")
def list_datasets(service: Service, cursor: Cursor = None, limit: Limit = 100) -> Page[Dataset]:
    return datasets.list_all(service.db, cursor, limit)


@router.get("/{dataset_id}")
def get_dataset(service: Service, dataset_id: str) -> Dataset:
    return datasets.get(service.db, dataset_id)


@router.delete("/{dataset_id}", status_code=204)
def delete_dataset(service: Service, dataset_id: str) -> None:
    """Refused while a job needs it. Its models keep working."""
    datasets.delete(service.db, dataset_id)


@router.get(
    "/{dataset_id}/file",
    response_class=Response,
    responses={
        200: {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
    },
)
def download_dataset(service: Service, dataset_id: str) -> Response:
    """The bytes as they were uploaded."""
    dataset = datasets.get(service.db, dataset_id)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(dataset.file_name, safe='')}",
        "Content-Length": str(dataset.file_bytes),
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(datasets.file(service.db, dataset), 200, headers, "application/octet-stream")


@router.get("/{dataset_id}/rows", response_model=PredictionRequest)
def get_dataset_rows(
    service: Service,
    dataset_id: str,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, description="A page holds at most a million cells.")] = 1000,
) -> Response:
    """Rows as they were read, in the shape of a prediction request."""
    return json_response(columns.rows(service.db, datasets.get(service.db, dataset_id), offset, limit))
