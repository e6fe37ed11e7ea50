"""The client's datasets."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Unpack

from softsense.client.connection import Id, Resource, id_of, segment
from softsense.client.errors import Refused
from softsense.client.inputs import Data, FilePath, opened, save
from softsense.client.interruption import undone_if_stopped
from softsense.client.progress import Progress, reporting
from softsense.client.shapes import Dataset, Reading
from softsense.errors import Invalid, NotFound, SoftsenseError

PAGE_ROWS = 10_000


@dataclass(frozen=True)
class DatasetRows:
    rows: list[dict[str, float | None]]
    times: list[datetime] | None


class Datasets(Resource):
    def upload(
        self, data: Data, *, name: str | None = None, progress: Progress = True, **reading: Unpack[Reading]
    ) -> Dataset:
        """Store a file or a frame. The result's `notes` say how it was read."""
        stopped = threading.Event()
        with opened(data) as file, reporting(progress) as report:

            def on_read(sent: float) -> None:
                if stopped.is_set():
                    raise InterruptedError
                # The rest of the bar is for the server, which now reads the file.
                report(f"Uploading {file.name}", 0.9 * sent)

            def post() -> Dataset:
                query = {"name": name, **file.reading, **reading}
                return self._server.call(Dataset, "POST", "/datasets", query=query, files={"file": file})

            file.on_read = on_read
            with undone_if_stopped(post, self.delete, stopped.set) as dataset:
                report(f"Uploading {file.name}", 1.0)
                return dataset

    @contextmanager
    def using(
        self,
        data: Data | Dataset,
        *,
        discard: bool = True,
        progress: Progress = True,
        **reading: Unpack[Reading],
    ) -> Iterator[Dataset]:
        """A dataset for the length of a block. If this uploads it, it deletes it afterwards.

        Without `discard`, it does so only if the block's request is refused, so that a retry leaves no copy.
        """
        if isinstance(data, Dataset):
            yield data
            return
        dataset = self.upload(data, progress=progress, **reading)
        try:
            yield dataset
        except (Refused, Invalid, NotFound, OSError):
            discard = True
            raise
        finally:
            if discard:
                # A failure to tidy up must not hide the result, or the failure that came before it.
                with suppress(SoftsenseError):
                    self.delete(dataset)

    def get(self, dataset: Id) -> Dataset:
        return self._server.call(Dataset, "GET", f"/datasets/{segment(dataset)}")

    def delete(self, dataset: Id) -> None:
        self._server.send("DELETE", f"/datasets/{segment(dataset)}")

    def reread(self, dataset: Id, *, name: str | None = None, **reading: Unpack[Reading]) -> Dataset:
        """A new dataset from the same file. Options that are not given stay as they were."""
        path = f"/datasets/{segment(dataset)}/reread"
        return self._server.call(Dataset, "POST", path, query={"name": name, **reading})

    def join(self, datasets: Sequence[Id], *, name: str | None = None) -> Dataset:
        body = {"dataset_ids": list(map(id_of, datasets)), "name": name}
        return self._server.call(Dataset, "POST", "/datasets/join", body)

    def rows(self, dataset: Id, offset: int = 0, limit: int = PAGE_ROWS) -> DatasetRows:
        """Rows as they were read. A page of a wide dataset may hold fewer than `limit`."""
        path = f"/datasets/{segment(dataset)}/rows"
        return self._server.call(DatasetRows, "GET", path, query={"offset": offset, "limit": limit})

    def export(self, dataset: Id, path: FilePath) -> None:
        """Save the file as it was uploaded."""
        save(self.stream_file(dataset), path)

    def stream_file(self, dataset: Id) -> Iterator[bytes]:
        return self._server.download(f"/datasets/{segment(dataset)}/file")

    def list(self, limit: int | None = None) -> list[Dataset]:
        """Newest first."""
        return self._server.items(Dataset, "/datasets", limit)
