"""The examples in the OpenAPI document, made from the simulator so that they work together."""

from typing import Any

from softsense.core.simulator import TAGS, TARGET, steady_rows
from softsense.tables import write_csv

_records = steady_rows(40)

FILE = write_csv(_records.columns, _records.times).decode()
JOB: dict[str, Any] = {"dataset_id": "the id of your dataset", "target": TARGET}
COMPARISON = JOB | {"methods": ["marquardt", "gdr", "bfgs"]}
PREDICTION: dict[str, Any] = {"rows": [{tag: float(_records.columns[tag][0]) for tag in TAGS}]}
