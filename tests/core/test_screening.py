import numpy as np
import pytest

from softsense.core.screening import counts_up, named_totaliser, tells_time, too_sparse


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_counters_and_totalisers_are_found_and_measurements_are_not(seed, timed):
    rng = np.random.default_rng(seed)
    flow = rng.uniform(50, 100, (20, 24))
    assert counts_up(np.arange(480.0)[::-1], timed) == "counts the rows"
    assert "totaliser" in counts_up(np.cumsum(flow), timed)
    assert "resets" in counts_up(np.cumsum(flow, axis=1).ravel(), timed)
    walk, steps = np.cumsum(rng.normal(0.2, 1, 480)), np.repeat(np.arange(6.0), 80)
    for measured in (
        flow.ravel(),
        walk,
        steps,
        np.sin(np.arange(480) / 50),
        np.sort(walk) if not timed else walk,
    ):
        assert counts_up(measured, timed) is None


def test_many_small_gaps_do_not_add_up_to_most_of_the_rows():
    rng = np.random.default_rng(0)
    tags = {f"t{n}": np.where(rng.random(300) < 0.05, np.nan, 1.0) for n in range(60)}
    dropped = too_sparse(tags, np.ones(300, bool))
    assert (
        np.isfinite([values for name, values in tags.items() if name not in dropped]).all(axis=0).sum() >= 180
    )


def test_an_outage_of_all_tags_counts_against_none():
    tags = {name: np.r_[np.full(50, np.nan), np.ones(50)] for name in "abc"}
    assert too_sparse(tags, np.ones(100, bool)) == {}


def test_a_totaliser_that_does_not_count_up_is_known_by_its_name():
    filled = np.concatenate([np.linspace(9e6, 0, 150), np.linspace(0, 1e6, 150)])
    daily = np.random.default_rng(0).normal(2400, 50, 300)
    assert named_totaliser("FT101.TOTAL", filled)
    assert not named_totaliser("FT101.TOTAL", daily)
    assert not named_totaliser("Total sulphur", filled)


def test_a_temperature_that_climbs_as_the_catalyst_ages_is_no_totaliser():
    climb = np.linspace(340, 380, 900).round(1)
    for name, unit in (("WABT", "°C"), ("bed_temp", None), ("21-TI-104.PV", None), ("drop", "kPa")):
        assert tells_time(name, unit, climb, True) is None
    for name, unit in (("FQI101", None), ("attempts", None), ("high pressure steam", "t")):
        assert "totaliser" in tells_time(name, unit, climb, True)
    assert counts_up(np.tile(climb, 3), True) is None
