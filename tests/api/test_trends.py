import numpy as np
import pytest

from softsense.tables import write_csv
from tests.harness import refusal

pytestmark = pytest.mark.stack("embedded")
TIMES = np.datetime64("2026-03-01T00:00", "us") + np.arange(5000) * np.timedelta64(60, "s")


def troubled():
    rng = np.random.default_rng(0)
    flow, calm = 100 + rng.normal(size=(2, 5000))
    flow[600:720], flow[1440:1500], flow[2000], flow[3000:3120] = np.nan, flow[1440], 190, 0
    return {"flow": flow, "calm": calm}


def test_the_profile_finds_each_trouble_where_it_is_and_none_in_a_calm_tag(api):
    flow, calm = api.read(f"/datasets/{api.upload(write_csv(troubled(), TIMES))['id']}/profile")["columns"]
    found = {
        kind: [(s["start"][8:16], s["end"][8:16]) for s in flow[kind]["longest"]] for kind in list(flow)[1:]
    }
    assert found == {
        "gaps": [("01T09:59", "01T12:00")],
        "frozen": [("02T00:00", "02T00:59")],
        "spikes": [("02T09:20", "02T09:20")],
        "shutdowns": [("03T02:00", "03T03:59")],
    }
    assert [calm[kind]["count"] for kind in found] == [0, 0, 0, 0]


def test_a_trend_is_thinned_within_its_range_and_keeps_the_spike(api):
    path = f"/datasets/{api.upload(write_csv(troubled(), TIMES))['id']}/trend"
    [trend] = api.read(path, column="FLOW", start="2026-03-01T05:00", end="2026-03-02T12:00Z", points=50)[
        "columns"
    ]
    assert (trend["count"], trend["times"][0], trend["times"][-1]) == (
        1861,
        "2026-03-01T05:00:00Z",
        "2026-03-02T12:00:00Z",
    )
    assert len(trend["values"]) <= 50
    assert {190, None} <= set(trend["values"])
    assert api.read(path, start="2030-01-01")["columns"][0]["values"] == []
    assert "times" in refusal(api.get(path, params={"start": 5}))


def test_without_times_a_trend_goes_by_row(api):
    path = f"/datasets/{api.upload(write_csv(troubled(), None))['id']}/trend"
    [trend] = api.read(path, column="flow", start=1999, end=2001)["columns"]
    assert (trend["times"], trend["values"][1]) == ([1999, 2000, 2001], 190)
