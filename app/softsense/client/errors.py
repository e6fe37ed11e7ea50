"""What the client raises. Each is a SoftsenseError."""

from softsense.client.shapes import Job
from softsense.errors import SoftsenseError


class Refused(SoftsenseError):
    """The server answered with an error. `detail` is its message, and `status` the HTTP status."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail

    def __str__(self) -> str:
        return self.detail


class Unreachable(SoftsenseError):
    """No Softsense server answers at the address, or it stopped answering."""


class JobFailed(SoftsenseError):
    """The job failed or was cancelled, so there is no model."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        return f"Job {self.job.id} " + (f"failed. {self.job.error}" if self.job.error else "was cancelled.")
