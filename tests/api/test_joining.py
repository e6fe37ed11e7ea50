import numpy as np

from softsense.tables import write_csv
from tests.harness import refusal
from tests.harness.api import answer

START = np.datetime64("2026-03-01T00:00", "us")


def upload(api, minutes, **columns):
    times = None if minutes is None else START + np.array(minutes) * np.timedelta64(60, "s")
    return api.upload(write_csv({name: np.array(values, float) for name, values in columns.items()}, times))


def join(api, *datasets):
    return api.post("/datasets/join", json={"dataset_ids": [dataset["id"] for dataset in datasets]})


def test_more_months_merge_in_time_order_and_an_overlap_counts_once(api):
    late, early = (
        upload(api, [2, 3, 4], a=[3, np.nan, 5], b=[0, 0, 1]),
        upload(api, [0, 1, 2, 3], A=[1, 2, 9, 4], b=[1, 1, 0, 0]),
    )
    joined = answer(join(api, early, late), 201)
    assert [row["A"] for row in api.rows(joined)] == [1, 2, 3, 4, 5]
    assert [note["column"] for note in joined["notes"] if note["code"] == "conflicting_values"] == ["A"]
    assert "joined" in refusal(api.get(f"/datasets/{joined['id']}/file"), 404)


def test_more_tags_on_another_clock_keep_their_own_and_are_not_held_over_a_gap(api):
    joined = answer(
        join(api, upload(api, [0, 10, 20], a=[1, 2, 3]), upload(api, [9, 10, 11], b=[4, 5, 6])), 201
    )
    assert [column["count"] for column in joined["columns"]] == [3, 3]
    assert [list(row.values()) for row in api.rows(joined)] == [[1, None], [1, 4], [2, 5], [2, 6], [3, None]]


def test_files_without_times_are_stacked_or_refused(api):
    first, second = upload(api, None, a=[1, 2], b=[3, 4]), upload(api, None, b=[6, 8], a=[5, 7])
    assert [row["a"] for row in api.rows(answer(join(api, first, second), 201))] == [1, 2, 5, 7]
    assert "same columns" in refusal(join(api, first, upload(api, None, a=[1, 2], c=[1, 3])))
    assert "no times" in refusal(join(api, first, upload(api, [0, 1], a=[1, 2])))
    assert "twice" in refusal(join(api, first, first))


def test_one_unit_may_be_spelt_two_ways_but_two_units_are_refused(api):
    first, second, third = (
        api.upload(f"time,T\n,{unit}\n2025-01-0{day} 06:00,5{day}.5\n".encode())["id"]
        for day, unit in enumerate(("°C", "deg C", "K"), start=1)
    )
    assert api.post("/datasets/join", json={"dataset_ids": [first, second]}).json()["rows"] == 2
    assert "in one unit" in api.post("/datasets/join", json={"dataset_ids": [first, third]}).json()["detail"]
