"""The simulated FCC unit as two datasets, stored as if their files had been uploaded."""

from pydantic import BaseModel

from softsense.core.simulator import TARGET, Records, minute_data
from softsense.db import Database
from softsense.services import datasets
from softsense.services.datasets import Dataset
from softsense.tables import ReadOptions, write_csv

# By the last word of a name.
UNITS = {"flow": "t/h", "temp": "°C", "pressure": "kgf/cm²", TARGET: "kPa"}


class Simulation(BaseModel):
    tags: Dataset
    labs: Dataset
    target: str


def store(db: Database, days: int) -> Simulation:
    tags, labs = minute_data(days)
    return Simulation(tags=_store(db, "tags", tags), labs=_store(db, "labs", labs), target=TARGET)


def as_csv(records: Records) -> bytes:
    """With a row of units under the names."""
    header, rows = write_csv(records.columns, records.times).split(b"\n", 1)
    units = "".join(f",{UNITS[name.rpartition('_')[2]]}" for name in records.columns)
    return b"\n".join([header, units.encode(), rows])


def _store(db: Database, kind: str, records: Records) -> Dataset:
    return datasets.create(
        db,
        as_csv(records),
        name=f"Simulated FCC {kind}",
        file_name=f"fcc-simulated-{kind}.csv",
        options=ReadOptions(),
    )
