"""Routes for comparisons of methods."""

from typing import Annotated

from fastapi import APIRouter, Body

from softsense.api import examples
from softsense.api.bodies import JsonRoute
from softsense.api.context import Cursor, Limit, Service
from softsense.services import comparisons
from softsense.services.comparisons import Comparison, ComparisonSummary
from softsense.services.job_request import ComparisonRequest
from softsense.services.records import Page

router = APIRouter(prefix="/comparisons", tags=["comparisons"], route_class=JsonRoute)


@router.post("", status_code=202)
def create_comparison(
    service: Service, request: Annotated[ComparisonRequest, Body(examples=[examples.COMPARISON])]
) -> Comparison:
    """Train several methods from the same first weights and split. If one is refused, none is queued."""
    request.read_times_in(service.settings.timezone)
    return comparisons.create(service.db, service.queue, request)


@router.get("")
def list_comparisons(service: Service, cursor: Cursor = None, limit: Limit = 100) -> Page[ComparisonSummary]:
    return comparisons.list_all(service.db, cursor, limit)


@router.get("/{comparison_id}")
def get_comparison(service: Service, comparison_id: str) -> Comparison:
    """The error curves so far, and each method's time to each error level."""
    return comparisons.get(service.db, comparison_id)


@router.post("/{comparison_id}/cancel")
def cancel_comparison(service: Service, comparison_id: str) -> Comparison:
    """End those of its jobs that are queued or running."""
    return comparisons.cancel(service.db, comparison_id)
