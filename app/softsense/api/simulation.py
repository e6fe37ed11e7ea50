"""The route that gives a newcomer data to try."""

from typing import Annotated

from fastapi import APIRouter, Query

from softsense.api.context import Service
from softsense.services import simulation
from softsense.services.simulation import Simulation

router = APIRouter(prefix="/datasets", tags=["datasets"])


@router.post("/simulated", status_code=201)
def simulate_datasets(service: Service, days: Annotated[int, Query(ge=7, le=366)] = 60) -> Simulation:
    """Store the simulated FCC unit as two datasets: its tags every minute, and its labs."""
    return simulation.store(service.db, days)
