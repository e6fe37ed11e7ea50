"""What routes are given: the service's parts, and the position in a paged list."""

from functools import partial
from typing import Annotated

from fastapi import Depends, Query, Request

from softsense.api.pool import Pool
from softsense.db import Database
from softsense.queue import Queue
from softsense.services import keys, models
from softsense.services.fresh import Fresh, Patience
from softsense.services.sensors import live
from softsense.services.sensors.intake import Intake
from softsense.settings import Settings


class Context:
    def __init__(self, settings: Settings, db: Database) -> None:
        self.settings = settings
        self.db = db
        self.queue = Queue(settings)
        patience = Patience()
        self.models = Fresh(patience, partial(models.load, db))
        self.sensors = Fresh(patience, partial(live.load, db), live.Live.cut_off)
        self.keys = Fresh(patience, lambda _: keys.keyring(db))
        self.pool = Pool()
        self.uploads = 0
        self.intake = Intake(db)


async def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _caller(request: Request) -> str | None:
    return request.scope.get("user")


Caller = Annotated[str | None, Depends(_caller)]
Service = Annotated[Context, Depends(context_of)]
Cursor = Annotated[str | None, Query(description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=1000)]
