"""What routes are given: the service's parts, and the position in a paged list."""

from typing import Annotated

from fastapi import Depends, Query, Request

from softsense.db import Database
from softsense.queue import Queue
from softsense.services.model_cache import ModelCache
from softsense.settings import Settings


class Context:
    def __init__(self, settings: Settings, db: Database) -> None:
        self.settings = settings
        self.db = db
        self.queue = Queue(settings)
        self.models = ModelCache(db)


async def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Service = Annotated[Context, Depends(context_of)]
Cursor = Annotated[str | None, Query(description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=1000)]
