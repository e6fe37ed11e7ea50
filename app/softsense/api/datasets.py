"""Routes for datasets."""

from pathlib import PurePath
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from softsense.api import examples
from softsense.api.bodies import JsonRoute, LimitedRequest, json_response
from softsense.api.context import Cursor, Limit, Service
from softsense.api.models import PredictionRequest
from softsense.errors import Invalid
from softsense.services import datasets
from softsense.services.datasets import Dataset
from softsense.services.records import Page
from softsense.tables import ReadOptions

router = APIRouter(prefix="/datasets", tags=["datasets"], route_class=JsonRoute)

FORM_ADVICE = "With curl, use -F file=@data.csv and set no Content-Type."
BINARY = {"type": "string", "format": "binary"}
UPLOAD = {
    "required": True,
    "content": {
        "text/csv": {"schema": {"type": "string"}, "example": examples.FILE},
        "multipart/form-data": {
            "schema": {"type": "object", "properties": {"file": BINARY}, "required": ["file"]}
        },
    },
}


class UploadOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str | None = Field(None, max_length=200, description="Default: the file's name.")
    time_column: str | None = None
    timezone: str | None = Field(None, description="For times without an offset, such as Europe/Oslo.")
    day_first: bool | None = Field(None, description="Whether 01/02/2026 is the first of February.")
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None


@router.post("", status_code=201, openapi_extra={"requestBody": UPLOAD})
async def upload_dataset(
    service: Service, request: Request, options: Annotated[UploadOptions, Query()]
) -> Dataset:
    """Send a file, as the multipart field `file` or as the whole body."""
    limited = LimitedRequest(request, service.settings.max_upload_bytes, "SOFTSENSE_MAX_UPLOAD_BYTES")
    data, file_name = await _receive(limited)
    reading = options.model_dump(exclude={"name"}, exclude_none=True)
    reading.setdefault("timezone", service.settings.timezone.key)
    name = options.name or PurePath(file_name).stem
    return await run_in_threadpool(
        datasets.create, service.db, data, name=name, file_name=file_name, options=ReadOptions(**reading)
    )


async def _receive(request: Request) -> tuple[bytes, str]:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        return await request.body(), "upload"
    try:
        async with request.form(max_files=1) as form:
            file = form.get("file")
            if not isinstance(file, UploadFile):
                raise Invalid(f"The form has no file in a field named `file`. {FORM_ADVICE}")
            if others := set(form) - {"file"}:
                raise Invalid(
                    f"Options go in the query, not the form: add ?{min(others)[:80]}=... to the URL."
                )
            return await file.read(), (file.filename or "upload")[-200:]
    except HTTPException as error:
        raise Invalid(f"The form cannot be read: {error.detail.rstrip('.')}. {FORM_ADVICE}") from None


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
    responses={200: {"content": {"application/octet-stream": {"schema": BINARY}}}},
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
    return json_response(datasets.rows(service.db, datasets.get(service.db, dataset_id), offset, limit))
