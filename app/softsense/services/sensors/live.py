"""A sensor's predictions for rows that are not to be stored."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat

import numpy as np

from softsense.core.arrays import Matrix
from softsense.core.features import History
from softsense.core.model import Model
from softsense.core.sensor.standing import Standing
from softsense.core.series import Ticks
from softsense.core.status import Columns, Prediction
from softsense.db import Database
from softsense.services.sensors import state
from softsense.services.sensors.options import Source, plant_names
from softsense.services.times import now_ticks


@dataclass(frozen=True)
class Live:
    """A sensor as it was at one moment, so that no answer mixes two versions."""

    model_id: str
    version: int
    model: Model
    standing: Standing
    tag_map: dict[str, Source]

    @cached_property
    def sources(self) -> list[str]:
        """The model's inputs as the plant names them."""
        return plant_names(self.model.features.tags, self.tag_map)

    def predict(self, values: Matrix, times: Ticks | None = None) -> list[Prediction]:
        """From values (sources, rows)."""
        predictions = self.model.predict(*self._given(values, times))
        moments = repeat(now_ticks()) if times is None else times.tolist()
        for prediction, time in zip(predictions, moments, strict=False):
            self.standing.serve(prediction, time)
        return predictions

    def predict_columns(self, values: Matrix) -> Columns:
        return self.standing.serve_columns(
            self.model.predict_columns(*self._given(values, None)), now_ticks()
        )

    def cut_off(self) -> "Live":
        return replace(self, standing=replace(self.standing, cut_off=True))

    def _given(self, values: Matrix, times: Ticks | None) -> tuple[Matrix, History | None]:
        if self.tag_map:
            with np.errstate(all="ignore"):
                values = values * self._scaling[0] + self._scaling[1]
        return values, self.model.features.history(values, times)

    @cached_property
    def _scaling(self) -> Matrix:
        sources = [self.tag_map.get(tag) or Source() for tag in self.model.features.tags]
        return np.array([(source.scale, source.offset) for source in sources]).T[..., None]


def load(db: Database, name: str) -> Live:
    with db.read() as connection:
        sensor = state.load(connection, name)
        seat = sensor.seats(connection)[0]
    tag_map = sensor.options.mapped(seat.tags)
    return Live(sensor.model_id, sensor.version, seat.reader.model, sensor.standing(seat), tag_map)
