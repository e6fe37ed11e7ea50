"""Routes that read a file into a dataset."""

import io
from collections.abc import AsyncIterator
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from softsense.api import examples
from softsense.api.bodies import JsonRoute, LimitedRequest, json_request
from softsense.api.context import Service
from softsense.errors import Invalid, TooMany
from softsense.services import datasets
from softsense.services.datasets import Dataset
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


class UploadOptions(ReadOptions):
    name: str | None = Field(None, max_length=200, description="Default: the file's name.")


async def _no_body(request: Request) -> None:
    if await (await json_request(request)).body() not in (b"", b"{}"):
        raise Invalid("Options go in the query, not the body, such as ?day_first=true.")


async def _take_turn(service: Service) -> AsyncIterator[None]:
    if service.uploads >= (limit := service.settings.max_uploads):
        raise TooMany(
            f"{limit} files are being read, which is the limit (SOFTSENSE_MAX_UPLOADS). Try again soon."
        )
    service.uploads += 1
    try:
        yield
    finally:
        service.uploads -= 1


ONE_OF_FEW = [Depends(_take_turn, scope="function")]
"""For routes that hold a whole file in memory."""


@router.post("", status_code=201, dependencies=ONE_OF_FEW, openapi_extra={"requestBody": UPLOAD})
async def upload_dataset(
    service: Service, request: Request, options: Annotated[UploadOptions, Query()]
) -> Dataset:
    """Send a file, as the multipart field `file` or as the whole body."""
    data, file_name, reading = await receive_file(service, request, options)
    name = options.name or PurePath(file_name).stem
    return await run_in_threadpool(
        datasets.create, service.db, data, name=name, file_name=file_name, options=reading
    )


@router.post("/{dataset_id}/reread", status_code=201, dependencies=ONE_OF_FEW)
def reread_dataset(
    service: Service,
    dataset_id: str,
    options: Annotated[UploadOptions, Query()],
    _: Annotated[None, Depends(_no_body)],
) -> Dataset:
    """Make a new dataset from the same file. Options that are not given stay as they were."""
    old = datasets.get(service.db, dataset_id)
    file = io.BytesIO()
    file.writelines(datasets.file(service.db, old))
    reading = _reading(old.options, options)
    return datasets.create(
        service.db, file.getvalue(), name=options.name or old.name, file_name=old.file_name, options=reading
    )


async def receive_file(
    service: Service, request: Request, options: ReadOptions
) -> tuple[bytes, str, ReadOptions]:
    """The file, its name, and how to read it."""
    limited = LimitedRequest(request, service.settings.max_upload_bytes, "SOFTSENSE_MAX_UPLOAD_BYTES")
    site = {"timezone": service.settings.timezone.key, "code_pages": service.settings.code_pages}
    return *await _receive(limited), _reading(site, options)


def _reading(earlier: dict[str, Any], options: ReadOptions) -> ReadOptions:
    return ReadOptions(
        **earlier | options.model_dump(include=set(ReadOptions.model_fields), exclude_unset=True)
    )


async def _receive(request: Request) -> tuple[bytes, str]:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        # Unlike `request.body()`, this never holds the file twice.
        body = io.BytesIO()
        async for piece in request.stream():
            body.write(piece)
        return body.getvalue(), "upload"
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
