"""The route that tells a client how this installation is set up."""

from importlib.metadata import version

from fastapi import APIRouter
from pydantic import BaseModel, Field

from softsense.api.context import Service

router = APIRouter(tags=["info"])


class Info(BaseModel):
    version: str
    timezone: str = Field(description="A time without an offset is read in this zone.")
    max_upload_bytes: int


@router.get("/info")
def get_info(service: Service) -> Info:
    settings = service.settings
    return Info(
        version=version("softsense"),
        timezone=settings.timezone.key,
        max_upload_bytes=settings.max_upload_bytes,
    )
