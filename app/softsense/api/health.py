"""Health checks, for a process manager or a load balancer."""

from fastapi import APIRouter, HTTPException
from sqlalchemy import select

from softsense.api.context import Service
from softsense.api.problems import DOCUMENTED

router = APIRouter(prefix="/health", tags=["health"], responses=DOCUMENTED)


@router.get("/live")
async def live() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


@router.get("/ready")
def ready(service: Service) -> dict[str, str]:
    """The database and the broker both answer."""
    with service.db.read() as connection:
        connection.execute(select(1))
    if service.queue.length() is None:
        raise HTTPException(503, "The broker does not answer. Jobs are kept, and start when it is back.")
    return {"status": "ok"}
