"""Celery's consumer, changed to notice soon that the broker is back."""

import logging
from typing import Any

from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

MAX_PAUSE_SECONDS = 3

log = logging.getLogger(__name__)


class PromptConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, conn: Any) -> Any:
        # Celery's own pause between tries grows to 30 s, and no setting shortens it.
        conn.ensure_connection(
            lambda error, _: log.warning("The broker does not answer; trying again: %s", error),
            interval_start=0.5,
            interval_step=0.5,
            interval_max=MAX_PAUSE_SECONDS,
            callback=maybe_shutdown,
        )
        return super().ensure_connected(conn)
