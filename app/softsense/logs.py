"""Logs as one JSON object a line, each with the id of the request or job that it belongs to."""

import logging
import sys
from contextvars import ContextVar

from pythonjsonlogger.orjson import OrjsonFormatter

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
job_id: ContextVar[str | None] = ContextVar("job_id", default=None)


def configure(level: str | None) -> None:
    """By default a terminal shows only warnings, so that they are not lost among the rest."""
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger"}
    handler.setFormatter(
        OrjsonFormatter(["levelname", "name", "message"], rename_fields=names, timestamp="time")
    )
    handler.addFilter(_add_ids)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("softsense", "softsense_worker"):
        logging.getLogger(package).setLevel((level or ("warning" if sys.stderr.isatty() else "info")).upper())


def _add_ids(record: logging.LogRecord) -> bool:
    vars(record).update(
        {variable.name: value for variable in (request_id, job_id) if (value := variable.get())}
    )
    return True
