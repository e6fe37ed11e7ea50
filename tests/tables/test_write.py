import numpy as np
import pytest
from numpy.testing import assert_array_equal

from softsense.tables import ReadOptions, read_table, write_csv

NAMES = ["TI101", "flow, t/h", 'valve 2" out', "a;b", "温度", "time of flight", "[bar]"]


@pytest.mark.parametrize("seed", range(20))
def test_what_is_written_reads_back_exactly(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(2, 50)
    columns = {}
    for name in rng.permutation(NAMES)[: rng.integers(1, len(NAMES))]:
        values = rng.standard_normal(rows) * 10.0 ** rng.integers(-20, 20)
        if columns:
            values[rng.random(rows) < 0.2] = np.nan
        columns[str(name)] = values
    steps = rng.integers(1, 10**4, rows) * rng.choice([1, 10**3, 10**6], rows)
    times = np.datetime64("2025-01-01", "us") + steps.cumsum().astype("timedelta64[us]") if seed % 2 else None

    table = read_table(write_csv(columns, times), ReadOptions(timezone="Asia/Tokyo"))

    assert [column.name for column in table.columns] == list(columns)
    for column in table.columns:
        assert_array_equal(column.values, columns[column.name])
    assert_array_equal(table.times, times)


def test_times_carry_an_offset_and_missing_numbers_are_empty():
    times = np.array(["2025-01-01T06:00"], dtype="datetime64[m]")
    written = write_csv({"a": np.array([np.nan]), "b": np.array([1.5])}, times)
    assert written == b"time,a,b\n2025-01-01T06:00:00+00:00,,1.5\n"


@pytest.mark.parametrize("start", "=+-@")
def test_text_cannot_become_a_formula(start):
    written = write_csv({f"{start}A1": np.array([-1.0]), "status": np.array([f"{start}B1"])}, None)
    assert written.decode() == f"'{start}A1,status\n-1.0,'{start}B1\n"
