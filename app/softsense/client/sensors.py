"""The client's sensors."""

from __future__ import annotations

import builtins
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Unpack

from softsense.client.connection import Id, Resource, id_of, segment
from softsense.client.datasets import Datasets
from softsense.client.inputs import Data, FilePath, Moment, Rows, Times, opened, rows_and_times, save
from softsense.client.progress import Progress, reporting
from softsense.client.shapes import (
    Change,
    Dataset,
    Job,
    Lab,
    LabAnswer,
    LabFileAnswer,
    Reading,
    SensorAnswer,
    SensorDetail,
    SensorSummary,
    Served,
    Tuning,
)
from softsense.errors import Invalid

# Well within a server's default limits on a request.
PART_ROWS, PART_CELLS = 5_000, 200_000


@dataclass(frozen=True)
class SensorHistory:
    count: int
    """The predictions in the range, before thinning."""
    predictions: list[Served]
    labs: list[Lab]


@dataclass(frozen=True)
class _Answers:
    predictions: list[SensorAnswer]


class Sensors(Resource):
    def deploy(
        self, name: str, model: Id, *, same_quality: bool = False, **settings: Unpack[Tuning]
    ) -> SensorDetail:
        """Make the sensor, or make this model its next version."""
        return self._change(
            "PUT", name, "", {"model_id": id_of(model), "same_quality": same_quality, **settings}
        )

    def get(self, name: str) -> SensorDetail:
        return self._change("GET", name, "")

    def configure(self, name: str, **settings: Unpack[Tuning]) -> SensorDetail:
        """None restores a default."""
        return self._change("PATCH", name, "", settings)

    def delete(self, name: str) -> None:
        """With its readings, labs and log. Its models stay."""
        self._server.send("DELETE", _path(name))

    def predict(self, name: str, rows: Rows, times: Times = None) -> builtins.list[SensorAnswer]:
        """With the sensor's bias. It stores nothing, and uses no stored reading."""
        return self._answers(_path(name, "/predict"), *rows_and_times(rows, times))

    def post_readings(self, name: str, rows: Rows, times: Times = None) -> builtins.list[SensorAnswer]:
        """Store rows, oldest first, and give their predictions. One row without a time is for now."""
        rows, times = rows_and_times(rows, times)
        if not times:
            return self._answers(_path(name, "/readings"), rows, times)
        length = max(1, min(PART_ROWS, PART_CELLS // (len(rows[0]) or 1)))
        parts = (slice(start, start + length) for start in range(0, len(rows), length))
        return [p for part in parts for p in self._answers(_path(name, "/readings"), rows[part], times[part])]

    def feed(
        self, name: str, data: Data | Dataset, *, progress: Progress = True, **reading: Unpack[Reading]
    ) -> Counter[str]:
        """Store every row of a file, frame or dataset as a reading. Gives how many had each status."""
        datasets, statuses = Datasets(self._server), Counter[str]()
        with datasets.using(data, progress=progress, **reading) as dataset, reporting(progress) as report:
            if dataset.time is None:
                raise Invalid(
                    f"Readings need times, and {dataset.name} has none. Name them in `time_column`."
                )
            while statuses.total() < dataset.rows:
                report(f"Feeding {name}", statuses.total() / dataset.rows)
                page = datasets.rows(dataset, statuses.total(), PART_ROWS)
                statuses.update(answer.status for answer in self.post_readings(name, page.rows, page.times))
        return statuses

    def post_lab(self, name: str, sample_id: str, sampled_at: Moment, value: float) -> LabAnswer:
        """The same `sample_id` again corrects it."""
        body = {"sample_id": sample_id, "sampled_at": sampled_at, "value": value}
        return self._server.call(LabAnswer, "POST", _path(name, "/labs"), body)

    def upload_labs(
        self, name: str, data: Data, *, column: str | None = None, **reading: Unpack[Reading]
    ) -> LabFileAnswer:
        """Enter every result in a file or frame. `column` defaults to the model's target."""
        with opened(data) as file:
            path, query = _path(name, "/lab-file"), {"column": column, **file.reading, **reading}
            return self._server.call(LabFileAnswer, "POST", path, query=query, files={"file": file})

    def retract_lab(self, name: str, sample_id: str) -> None:
        self._server.send("DELETE", _path(name, f"/labs/{segment(sample_id, last=True)}"))

    def bias(
        self,
        name: str,
        action: Literal["freeze", "resume", "set", "void"],
        *,
        value: float | None = None,
        start: Moment | None = None,
        end: Moment | None = None,
    ) -> SensorDetail:
        """`set` takes a `value`, and `void` the `start` and `end` of the labs to disregard."""
        return self._change(
            "POST", name, "/bias", {"action": action, "value": value, "start": start, "end": end}
        )

    def challenge(self, name: str, model: Id, *, same_quality: bool = False) -> SensorDetail:
        """Run a model in shadow. To promote it, deploy it."""
        return self._change(
            "PUT", name, "/challenger", {"model_id": id_of(model), "same_quality": same_quality}
        )

    def remove_challenger(self, name: str) -> None:
        self._server.send("DELETE", _path(name, "/challenger"))

    def retrain(self, name: str) -> Job:
        """Queue the job whose model becomes the challenger."""
        return self._server.call(Job, "POST", _path(name, "/retrain"))

    def rollback(self, name: str) -> SensorDetail:
        return self._change("POST", name, "/rollback")

    def history(
        self, name: str, start: Moment | None = None, end: Moment | None = None, *, points: int | None = None
    ) -> SensorHistory:
        """Predictions as they were served, thinned to `points`, and labs."""
        query = {"start": start, "end": end, "points": points}
        return self._server.call(SensorHistory, "GET", _path(name, "/history"), query=query)

    def export(
        self, name: str, path: FilePath, start: Moment | None = None, end: Moment | None = None
    ) -> None:
        """Save every prediction as CSV."""
        save(self.stream_history(name, start, end), path)

    def stream_history(
        self, name: str, start: Moment | None = None, end: Moment | None = None
    ) -> Iterator[bytes]:
        return self._server.download(_path(name, "/history"), start=start, end=end, format="csv")

    def changes(self, name: str, limit: int | None = None) -> builtins.list[Change]:
        """Its log, newest first."""
        return self._server.items(Change, _path(name, "/changes"), limit)

    def list(self, limit: int | None = None) -> builtins.list[SensorSummary]:
        """Newest first."""
        return self._server.items(SensorSummary, "/sensors", limit)

    def _change(self, method: str, name: str, route: str, body: Any = None) -> SensorDetail:
        return self._server.call(SensorDetail, method, _path(name, route), body)

    def _answers(self, path: str, rows: Any, times: Any) -> builtins.list[SensorAnswer]:
        return self._server.call(_Answers, "POST", path, {"rows": rows, "times": times}).predictions


def _path(name: str, route: str = "") -> str:
    return f"/sensors/{segment(name)}{route}"
