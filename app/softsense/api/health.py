"""Health checks, for a process manager or a load balancer."""

from fastapi import APIRouter

from softsense.api.context import Service
from softsense.api.problems import DOCUMENTED
from softsense.services import health

router = APIRouter(prefix="/health", tags=["health"], responses=DOCUMENTED)


@router.get("/live")
async def live() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


@router.get("/ready")
def ready(service: Service) -> dict[str, str]:
    """The database and the broker both answer."""
    health.check(service.db, service.queue)
    return {"status": "ok"}
