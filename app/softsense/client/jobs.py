"""The client's jobs and comparisons."""

from __future__ import annotations

import builtins
import math
from collections.abc import Mapping, Sequence
from time import monotonic
from typing import Any, Unpack

from softsense.client.connection import Id, Resource, id_of, segment
from softsense.client.errors import JobFailed
from softsense.client.progress import Progress, reporting
from softsense.client.shapes import Comparison, ComparisonSummary, History, Job, MethodSummary, Training
from softsense.errors import Invalid

ACTIVE = ("queued", "running")
# The server answers as soon as the job ends, so this only sets how often a bar moves.
POLL_SECONDS = 0.25


class Jobs(Resource):
    def submit(
        self,
        dataset: Id,
        target: str,
        *,
        labs: Id | None = None,
        method: str = "auto",
        options: Mapping[str, Any] | None = None,
        **fields: Unpack[Training],
    ) -> Job:
        """Queue a job, without waiting for it."""
        body = _request(dataset, target, labs, options, fields) | {"method": method}
        return self._server.call(Job, "POST", "/jobs", body)

    def get(self, job: Id, *, wait: float = 0) -> Job:
        """`wait` gives it up to so many seconds to end."""
        return self._server.call(Job, "GET", f"/jobs/{segment(job)}", query={"wait": wait})

    def wait(self, job: Id, *, progress: Progress = True, timeout: float | None = None) -> Job:
        """The job once it has succeeded. Raises JobFailed, or TimeoutError, which leaves it running."""
        [ended] = self.wait_for_all([job], progress=progress, timeout=timeout)
        if ended.status != "succeeded":
            raise JobFailed(ended)
        return ended

    def wait_for_all(
        self, jobs: Sequence[Id], *, progress: Progress = True, timeout: float | None = None
    ) -> builtins.list[Job]:
        """The jobs once all have ended, in whatever way."""
        began, seen = monotonic(), dict[str, Job]()
        active = list(map(id_of, jobs))
        with reporting(progress) as report:
            while active:
                for job_id in active:
                    job = seen[job_id] = self.get(job_id, wait=POLL_SECONDS if job_id == active[0] else 0)
                    report(f"Training {job.method}", 1.0 if job.status == "succeeded" else job.progress)
                active = [job_id for job_id in active if seen[job_id].status in ACTIVE]
                if active and timeout is not None and monotonic() - began > timeout:
                    raise TimeoutError(
                        f"Job {active[0]} is still {seen[active[0]].status} after {timeout:g} s."
                    )
        return list(seen.values())

    def cancel(self, job: Id) -> Job:
        return self._server.call(Job, "POST", f"/jobs/{segment(job)}/cancel")

    def history(self, job: Id) -> History:
        return self._server.call(History, "GET", f"/jobs/{segment(job)}/history")

    def methods(self) -> builtins.list[MethodSummary]:
        """Every training method, with its options."""
        return self._server.items(MethodSummary, "/methods", None)

    def list(self, limit: int | None = None) -> builtins.list[Job]:
        """Newest first."""
        return self._server.items(Job, "/jobs", limit)


class Comparisons(Resource):
    def submit(
        self,
        dataset: Id,
        target: str,
        methods: Sequence[str],
        *,
        labs: Id | None = None,
        options: Mapping[str, Any] | None = None,
        **fields: Unpack[Training],
    ) -> Comparison:
        """Queue a job for each method, with the same split and first weights."""
        body = _request(dataset, target, labs, options, fields) | {"methods": methods}
        return self._server.call(Comparison, "POST", "/comparisons", body)

    def get(self, comparison: Id) -> Comparison:
        return self._server.call(Comparison, "GET", f"/comparisons/{segment(comparison)}")

    def wait(self, comparison: Id, *, progress: Progress = True, timeout: float | None = None) -> Comparison:
        """The comparison once every job has ended. A method that fails is a result too, and raises nothing."""
        known = comparison if isinstance(comparison, Comparison) else self.get(comparison)
        Jobs(self._server).wait_for_all(known.job_ids, progress=progress, timeout=timeout)
        return self.get(comparison)

    def cancel(self, comparison: Id) -> Comparison:
        return self._server.call(Comparison, "POST", f"/comparisons/{segment(comparison)}/cancel")

    def list(self, limit: int | None = None) -> list[ComparisonSummary]:
        """Newest first."""
        return self._server.items(ComparisonSummary, "/comparisons", limit)


def _request(
    dataset: Id, target: str, labs: Id | None, options: Mapping[str, Any] | None, fields: Training
) -> dict[str, Any]:
    for name, value in fields.items():
        # As JSON it would be null, which asks for the default.
        if isinstance(value, float) and not math.isfinite(value):
            raise Invalid(f"`{name}` must be a finite number, not {value}.")
    sources = {"dataset_id": id_of(dataset), "lab_dataset_id": labs and id_of(labs), "target": target}
    return {**fields, **sources, "options": options or {}}
