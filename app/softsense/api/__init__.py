"""The REST API. Routes read requests and write answers; the rules are in the services."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from softsense.api import (
    comparisons,
    datasets,
    docs,
    exports,
    health,
    info,
    jobs,
    methods,
    metrics,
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
from softsense.api.access.guard import Guard
from softsense.api.context import Context
from softsense.api.inference import routes as inference
from softsense.api.observer import Observer
from softsense.api.shortcut import Shortcut
from softsense.api.slashes import NoQuotedSlashes
from softsense.services.fresh import FRESH_SECONDS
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
            await context.keys.get("")
            watching = asyncio.create_task(_watch_keys(context))
            yield
            watching.cancel()

    app = FastAPIOffline(
        title="Softsense",
        version=version("softsense"),
        description=DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        docs_url=None,
        static_url=docs.FILES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    app.add_middleware(NoQuotedSlashes)
    problems.install(app)
    docs.install(app)
    app.include_router(health.router)
    app.include_router(metrics.router)
    for resource in RESOURCES:
        app.include_router(resource.router, prefix=PREFIX, responses=problems.DOCUMENTED)
    app.include_router(inference.router)
    pages.install(app)
    hot = [(PREFIX, predictions.router), (PREFIX, readings.router), ("", inference.router)]
    shortcut = Shortcut(app, context, hot)
    return Observer(Guard(shortcut, context, loopback))


async def _watch_keys(context: Context) -> None:
    """Even while idle, since the keys last read are the ones that hold while the database is down."""
    while True:
        await asyncio.sleep(FRESH_SECONDS / 2)
        context.keys.peek("")
