"""The simulated FCC unit as files. Their names say that they are simulated."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from softsense.core.simulator import minute_data, steady_rows
from softsense.tables import write_csv


def write_files(folder: Path, days: int | None = None, seed: int = 0, until_now: bool = False) -> list[Path]:
    if days is None:
        files = {folder / "fcc-simulated.csv": steady_rows(seed=seed)}
    else:
        tags, labs = minute_data(days, seed)
        files = {folder / "fcc-simulated-tags.csv": tags, folder / "fcc-simulated-labs.csv": labs}
    if until_now:
        shift = np.datetime64("now", "m") - max(records.times[-1] for records in files.values())
        files = {path: replace(records, times=records.times + shift) for path, records in files.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for path, records in files.items():
        path.write_bytes(write_csv(records.columns, records.times))
    return list(files)
