"""The route that lists the training methods."""

from fastapi import APIRouter

from softsense.services import methods
from softsense.services.methods import MethodSummary
from softsense.services.records import Page

router = APIRouter(prefix="/methods", tags=["methods"])


@router.get("")
async def list_methods() -> Page[MethodSummary]:
    """Every method with its options, on one page."""
    return Page(methods.list_all(), None)
