"""The route that sets models side by side."""

from typing import Annotated

from fastapi import APIRouter, Query

from softsense.api.context import Service
from softsense.services import side_by_side
from softsense.services.side_by_side import SideBySide

router = APIRouter(tags=["models"])


@router.get("/side-by-side")
def compare_models(
    service: Service,
    model_id: Annotated[list[str], Query(min_length=1, max_length=20, description="Repeatable.")],
) -> SideBySide:
    """Each model's estimates and errors on the test rows that all of them have."""
    return side_by_side.compare(service.db, model_id)
