"""Routes for looking at a dataset's tags."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from softsense.api.context import Service
from softsense.errors import TooLarge
from softsense.services import datasets, trends
from softsense.services.times import in_zone
from softsense.services.trends import TagProfile, Trend

router = APIRouter(prefix="/datasets", tags=["datasets"])

MAX_POINTS = 500_000

Columns = Annotated[
    list[str], Query(alias="column", default_factory=list, description="Repeatable. Default: all.")
]
Bound = Annotated[Annotated[int | datetime, Field(union_mode="left_to_right")] | None, Query()]


class Profiles(BaseModel):
    columns: list[TagProfile]


class Trends(BaseModel):
    columns: list[Trend]


@router.get("/{dataset_id}/profile")
def get_dataset_profile(service: Service, dataset_id: str, names: Columns) -> Profiles:
    """Each tag's gaps, frozen stretches, spikes and likely shutdowns."""
    return Profiles(columns=trends.profiles(service.db, datasets.get(service.db, dataset_id), names))


@router.get("/{dataset_id}/trend")
def get_dataset_trend(
    service: Service,
    dataset_id: str,
    names: Columns,
    start: Bound = None,
    end: Bound = None,
    points: Annotated[int, Query(ge=5, description="The most for each tag.")] = 1000,
) -> Trends:
    """Tags from `start` to `end`, thinned so that every spike stays. Without times, those are row numbers."""
    dataset = datasets.get(service.db, dataset_id)
    if min(points, dataset.rows) * len(names or dataset.columns) > MAX_POINTS:
        raise TooLarge(
            f"That is more than the limit of {MAX_POINTS:,} points. Ask for fewer tags or `points`."
        )
    start, end = (
        in_zone(b, service.settings.timezone) if isinstance(b, datetime) else b for b in (start, end)
    )
    return Trends(columns=trends.trends(service.db, dataset, names, start, end, points))
