"""Single rows that arrive together for one model, predicted in one call.

NumPy costs about as much for thirty rows as for one. Nothing waits for company: a pool holds only the requests that
the event loop had ready in the same turn.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from softsense.core.arrays import FEW_COLUMNS, Matrix
from softsense.core.model import Model
from softsense.core.series import Ticks
from softsense.core.status import Prediction
from softsense.services.predictions import Row, cells_of, numbers

Predict = Callable[[Matrix], list[Prediction]]
Waiting = list[tuple[list[Any], asyncio.Future[Prediction]]]


class Pool:
    def __init__(self) -> None:
        self._waiting: dict[int, Waiting] = {}

    @staticmethod
    def takes(model: Model, rows: Sequence[Row], times: Ticks | None) -> bool:
        return len(rows) == 1 and times is None and model.keeps_rows_apart

    def predict(
        self, owner: object, predict: Predict, tags: list[str], row: Row
    ) -> asyncio.Future[Prediction]:
        """Rows with the same `owner` must have the same `predict` and `tags`."""
        loop, cells = asyncio.get_running_loop(), cells_of(tags, [row])
        waiting = self._waiting.get(id(owner))
        if waiting is None or len(waiting) == FEW_COLUMNS:
            waiting = self._waiting[id(owner)] = []
            loop.call_soon(self._run, owner, predict, waiting)
        waiting.append((cells, future := loop.create_future()))
        return future

    def _run(self, owner: object, predict: Predict, waiting: Waiting) -> None:
        self._waiting.pop(id(owner), None)
        waiting = [(cells, future) for cells, future in waiting if not future.cancelled()]
        try:
            values = numbers([cell for cells, _ in waiting for cell in cells]).reshape(len(waiting), -1)
            for (_, future), prediction in zip(waiting, predict(values.T), strict=True):
                future.set_result(prediction)
        except Exception as error:
            for _, future in waiting:
                future.set_exception(error)
