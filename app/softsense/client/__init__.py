"""A typed client for the REST API. It loads none of the server."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self, TypeVar, Unpack

from softsense.client.connection import Connection
from softsense.client.datasets import Datasets
from softsense.client.errors import JobFailed, Refused, Unreachable
from softsense.client.inputs import Data
from softsense.client.interruption import undone_if_stopped
from softsense.client.jobs import Comparisons, Jobs
from softsense.client.models import Models
from softsense.client.progress import Progress
from softsense.client.sensors import Sensors
from softsense.client.shapes import Comparison, Dataset, Job, ModelSummary, Training

__all__ = ["Client", "JobFailed", "Refused", "Unreachable"]

Work = TypeVar("Work", Job, Comparison)


class Client:
    """`url` and `api_key` default to SOFTSENSE_URL and SOFTSENSE_API_KEY. `timeout` is for one answer."""

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout: float | None = 600
    ) -> None:
        self._server = server = Connection(url, api_key, timeout)
        self.url = server.url
        self.datasets, self.jobs, self.comparisons = Datasets(server), Jobs(server), Comparisons(server)
        self.models, self.sensors = Models(server), Sensors(server)

    def train(
        self,
        data: Data | Dataset,
        target: str,
        *,
        labs: Data | Dataset | None = None,
        method: str = "auto",
        options: Mapping[str, Any] | None = None,
        progress: Progress = True,
        **fields: Unpack[Training],
    ) -> ModelSummary:
        """Upload, train, wait, and give the model. Ctrl-C cancels the job."""

        def submit(tags: Dataset, results: Dataset | None) -> Job:
            return self.jobs.submit(tags, target, labs=results, method=method, options=options, **fields)

        with self._started(data, labs, progress, submit, self.jobs.cancel) as job:
            model_id = self.jobs.wait(job, progress=progress).model_id
        return self.models.get(str(model_id))

    def compare(
        self,
        data: Data | Dataset,
        target: str,
        methods: Sequence[str],
        *,
        labs: Data | Dataset | None = None,
        options: Mapping[str, Any] | None = None,
        progress: Progress = True,
        **fields: Unpack[Training],
    ) -> Comparison:
        """As `train`, with a job for each method."""

        def submit(tags: Dataset, results: Dataset | None) -> Comparison:
            return self.comparisons.submit(tags, target, methods, labs=results, options=options, **fields)

        with self._started(data, labs, progress, submit, self.comparisons.cancel) as comparison:
            return self.comparisons.wait(comparison, progress=progress)

    @contextmanager
    def _started(
        self,
        data: Data | Dataset,
        labs: Data | Dataset | None,
        progress: Progress,
        submit: Callable[[Dataset, Dataset | None], Work],
        cancel: Callable[[Work], object],
    ) -> Iterator[Work]:
        """Work that is refused leaves no upload behind."""
        with ExitStack() as stack:

            def stored(source: Data | Dataset) -> Dataset:
                return stack.enter_context(self.datasets.using(source, discard=False, progress=progress))

            tags, results = stored(data), None if labs is None else stored(labs)
            yield stack.enter_context(undone_if_stopped(lambda: submit(tags, results), cancel))

    def close(self) -> None:
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self.url!r})"
