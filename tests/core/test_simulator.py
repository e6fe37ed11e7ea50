import numpy as np
import pytest

from softsense.core.simulator import DYNAMICS, LAB_NOISE, TAGS, TARGET, minute_data, steady_rows

SPANS = {
    "feed_flow": (75, 120),
    "feed_temp": (124, 140),
    "bottom_temp": (152, 165),
    "reboiler_vapour_temp": (158, 170),
    "top_temp": (49, 56),
    "top_pressure": (9.0, 10.5),
    "reflux_flow": (24, 36),
    "reflux_temp": (33, 37),
    "rvp": (41, 82),
}


def linear_fit(inputs, target):
    design = np.column_stack([*inputs, np.ones(len(target))])
    gains = np.linalg.lstsq(design, target)[0]
    return gains[:-1], np.std(target - design @ gains)


def test_steady_rows_fill_the_papers_spans():
    records = steady_rows()
    assert list(records.columns) == [*TAGS, TARGET] == list(SPANS)
    assert len(records.times) == 276
    for name, (low, high) in SPANS.items():
        values = records.columns[name]
        assert (values.min(), values.max()) == pytest.approx((low, high), abs=0.1 * (high - low)), name


@pytest.mark.parametrize(
    "simulate", [lambda seed: steady_rows(20, seed), lambda seed: minute_data(2, seed)[1]]
)
def test_the_seed_decides_the_data(simulate):
    first, again, other = (simulate(seed).columns[TARGET] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_tags_move_together_as_in_a_column():
    columns = steady_rows().columns
    assert np.corrcoef(columns["bottom_temp"], columns["reboiler_vapour_temp"])[0, 1] > 0.9
    assert np.corrcoef(columns["feed_flow"], columns["reflux_flow"])[0, 1] > 0.4


def test_heat_lowers_the_rvp_and_pressure_and_load_raise_it_but_not_in_a_line():
    columns = steady_rows(20_000).columns
    gains, error = linear_fit([columns[tag] for tag in TAGS], columns[TARGET])
    raising = {tag for tag, gain in zip(TAGS, gains, strict=True) if gain > 0}
    assert raising == {"feed_flow", "top_pressure", "reflux_flow"}
    assert error > 2.5 * LAB_NOISE


def test_tags_come_every_minute_and_labs_every_eight_hours():
    tags, labs = minute_data(3)
    assert (tuple(tags.columns), tuple(labs.columns)) == (TAGS, (TARGET,))
    assert (len(tags.times), len(labs.times)) == (3 * 1440, 9)
    assert (np.diff(tags.times) == np.timedelta64(1, "m")).all()
    assert (np.diff(labs.times) == np.timedelta64(8, "h")).all()


def test_delayed_tags_explain_the_labs_better_than_current_ones():
    tags, labs = minute_data(90, drift=0)
    rows = np.searchsorted(tags.times, labs.times)
    current = [tags.columns[tag][rows] for tag in TAGS]
    delayed = [tags.columns[tag][rows - sum(DYNAMICS[tag])] for tag in TAGS]
    assert linear_fit(delayed, labs.columns[TARGET])[1] < 0.8 * linear_fit(current, labs.columns[TARGET])[1]


def test_drift_is_slow_and_shows_in_no_tag():
    (tags, labs), (still_tags, still_labs) = minute_data(90), minute_data(90, drift=0)
    assert all(np.array_equal(tags.columns[tag], still_tags.columns[tag]) for tag in TAGS)
    drift = labs.columns[TARGET] - still_labs.columns[TARGET]
    assert np.ptp(drift) > 2
    assert np.std(np.diff(drift)) < LAB_NOISE
