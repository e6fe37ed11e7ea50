"""The REST API. Routes read requests and write answers; the rules are in the services."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from softsense.api import (
    comparisons,
    datasets,
    exports,
    health,
    info,
    jobs,
    methods,
    models,
    pages,
    predictions,
    problems,
    readings,
    sensor_labs,
    sensors,
    side_by_side,
    simulation,
    trends,
    uploads,
)
from softsense.api.context import Context
from softsense.api.inference import routes as inference
from softsense.api.same_site import SameSite
from softsense.api.shortcut import Shortcut
from softsense.services.sweeper import sweeping

PREFIX = "/api/v1"
RESOURCES = (
    uploads,
    simulation,
    datasets,
    trends,
    jobs,
    models,
    exports,
    predictions,
    comparisons,
    side_by_side,
    methods,
    sensors,
    readings,
    sensor_labs,
    info,
)
DESCRIPTION = """
Upload plant data, train a soft sensor on it, and ask for estimates.

The examples follow on from each other and use simulated FCC data: post the dataset, put its `id` in the job,
then predict with the finished job's `model_id`.
"""


def create_app(context: Context, *, loopback: bool) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with sweeping(context.db, context.queue), context.intake.running():
            yield

    app = FastAPIOffline(
        title="Softsense",
        version=version("softsense"),
        description=DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    problems.install(app)
    app.include_router(health.router)
    for resource in RESOURCES:
        app.include_router(resource.router, prefix=PREFIX, responses=problems.DOCUMENTED)
    app.include_router(inference.router)
    pages.install(app)
    hot = [(PREFIX, predictions.router), (PREFIX, readings.router), ("", inference.router)]
    shortcut = Shortcut(app, context, hot)
    return SameSite(shortcut, context.settings.allowed_hosts, loopback)
