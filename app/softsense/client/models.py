"""The client's models."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from softsense.client.connection import Id, Resource, id_of, segment
from softsense.client.datasets import Datasets
from softsense.client.inputs import Data, FilePath, Rows, Times, rows_and_times, save
from softsense.client.progress import Progress
from softsense.client.shapes import Answer, Dataset, ModelSummary, Reading, Report

if TYPE_CHECKING:
    import polars

Format = Literal["json", "onnx"]


@dataclass(frozen=True)
class _Answers:
    predictions: list[Answer]


class Models(Resource):
    def get(self, model: Id) -> ModelSummary:
        return self._server.call(ModelSummary, "GET", f"/models/{segment(model)}")

    def report(self, model: Id) -> Report:
        return self._server.call(Report, "GET", f"/models/{segment(model)}/report")

    def delete(self, model: Id) -> None:
        self._server.send("DELETE", f"/models/{segment(model)}")

    def predict(self, model: Id, rows: Rows, times: Times = None) -> list[Answer]:
        """One prediction per row, in order, for one dict, several, or a frame. `score` has no limit on rows."""
        rows, times = rows_and_times(rows, times)
        path = f"/models/{segment(model)}/predict"
        return self._server.call(_Answers, "POST", path, {"rows": rows, "times": times}).predictions

    def score(
        self, model: Id, data: Data | Dataset, *, progress: Progress = True, **reading: Unpack[Reading]
    ) -> "polars.DataFrame":
        """Predictions for a whole file, frame or dataset, read as an upload is. No new dataset remains."""
        import polars as pl

        with Datasets(self._server).using(data, progress=progress, **reading) as dataset:
            text = b"".join(self.stream_scores(model, dataset))
        kinds: dict[str, pl.DataType] = dict.fromkeys(["value", "lower", "upper"], pl.Float64())
        if dataset.time:
            kinds["time"] = pl.Datetime("us", "UTC")
        return pl.read_csv(text, infer_schema=False, schema_overrides=kinds)

    def stream_scores(self, model: Id, dataset: Id) -> Iterator[bytes]:
        """As CSV, piece by piece."""
        return self._server.download(f"/models/{segment(model)}/score", dataset_id=id_of(dataset))

    def export(self, model: Id, path: FilePath, format: Format | None = None) -> None:
        """Save it as JSON, for `softsense.load` or another server; or as ONNX, if the path ends in `.onnx`."""
        save(self.stream_file(model, format or format_of(path)), path)

    def stream_file(self, model: Id, format: Format = "json") -> Iterator[bytes]:
        return self._server.download(f"/models/{segment(model)}/export", format=format)

    def import_file(self, path: FilePath) -> ModelSummary:
        """Store a JSON export under a new id."""
        headers = {"Content-Type": "application/json"}
        content = Path(path).read_bytes()
        return self._server.call(ModelSummary, "POST", "/models", content=content, headers=headers)

    def list(self, limit: int | None = None) -> list[ModelSummary]:
        """Newest first."""
        return self._server.items(ModelSummary, "/models", limit)


def format_of(path: FilePath) -> Format:
    return "onnx" if Path(path).suffix.lower() == ".onnx" else "json"
