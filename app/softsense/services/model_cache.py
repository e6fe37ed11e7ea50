"""Loaded models, so that a prediction rarely waits for the database."""

import threading
from time import monotonic

from softsense.core.model import Model
from softsense.db import Database
from softsense.services import models

# Another process's deletion is noticed within this time.
FRESH_SECONDS = 0.5
MAX_MODELS = 10_000


class ModelCache:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._entries: dict[str, tuple[Model, float]] = {}
        self._lock = threading.Lock()

    def fresh(self, model_id: str) -> Model | None:
        """The model, if that takes no query."""
        model, until = self._entries.get(model_id, (None, 0.0))
        return model if monotonic() < until else None

    def load(self, model_id: str) -> Model:
        until = monotonic() + FRESH_SECONDS
        if entry := self._entries.get(model_id):
            models.check_exists(self._db, model_id)
        model = entry[0] if entry else models.load(self._db, model_id)
        with self._lock:
            # Put last, so that the first entry is always the one longest unused.
            self._entries.pop(model_id, None)
            self._entries[model_id] = model, until
            if len(self._entries) > MAX_MODELS:
                del self._entries[next(iter(self._entries))]
        return model

    def delete(self, model_id: str) -> None:
        models.delete(self._db, model_id)
        with self._lock:
            self._entries.pop(model_id, None)
