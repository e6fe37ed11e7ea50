"""A sensor's predictions as they were served, and its labs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from softsense.core.thinning import thin
from softsense.db import Database
from softsense.db.tables import readings
from softsense.services import prediction_csv
from softsense.services.records import Query
from softsense.services.sensors import labs, state
from softsense.services.sensors.state import Sensor
from softsense.services.times import moment

PAGE_ROWS = 10_000
MORE_COLUMNS: dict[str, type] = {"raw": float, "challenger": float, "version": int}


def get(db: Database, name: str, first: int, last: int, points: int, with_tags: bool) -> dict[str, Any]:
    """Past `points` predictions, each stretch of time keeps its highest, its lowest and a bad one."""
    with db.read() as connection:
        sensor = state.load(connection, name)
        query = _served(sensor, first, last).add_columns(*[readings.c.tags] * with_tags)
        outline = query.with_only_columns(readings.c.time, readings.c.value)
        count = len(rows := connection.execute(query.limit(points + 1)).all())
        if count > points:
            count, kept = _thinned(connection, outline, points)
            parts = (kept[start : start + PAGE_ROWS] for start in range(0, len(kept), PAGE_ROWS))
            rows = [
                row for part in parts for row in connection.execute(query.where(readings.c.time.in_(part)))
            ]
        results = labs.between(connection, sensor, first, last)
    return {
        "count": count,
        "predictions": [
            {"time": moment(row[0]), **row[1], **({"tags": row[2]} if with_tags else {})} for row in rows
        ],
        "labs": [vars(lab) for lab in results],
    }


def as_csv(db: Database, name: str, first: int, last: int) -> Iterator[bytes]:
    """Every prediction. No connection is held while a slow client reads."""
    with db.read() as connection:
        sensor = state.load(connection, name)

    def pages(start: int) -> Iterator[prediction_csv.Page]:
        while True:
            with db.read() as connection:
                rows = connection.execute(_served(sensor, start, last).limit(PAGE_ROWS)).all()
            yield [row[1] for row in rows], np.array([row[0] for row in rows], np.int64)
            if len(rows) < PAGE_ROWS:
                return
            start = rows[-1][0] + 1

    return prediction_csv.lines(pages(first), MORE_COLUMNS)


def _served(sensor: Sensor, first: int, last: int) -> Query:
    own = (readings.c.sensor_id == sensor.id) & readings.c.time.between(first, last)
    return select(readings.c.time, readings.c.served).where(own).order_by(readings.c.time)


def _thinned(connection: Connection, outline: Query, points: int) -> tuple[int, list[int]]:
    pages = connection.execute(outline.execution_options(yield_per=PAGE_ROWS)).partitions()
    found = np.concatenate(
        [np.array(list(map(tuple, page)), [("time", "i8"), ("value", "f8")]) for page in pages]
    )
    return len(found), found["time"][thin(found["time"], found["value"], points)].tolist()
