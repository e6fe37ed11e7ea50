import random
from dataclasses import replace

import numpy as np
import pytest

from softsense.core.sensor.bias import GAINS, Tracker, Tuning
from softsense.core.sensor.pulse import Pulse
from softsense.core.sensor.standing import Standing
from softsense.core.sensor.upkeep import Upkeep
from softsense.core.series import DAY, HOUR

TUNING = Tuning(GAINS, limit=30.0, target_deviation=15.0)


def good():
    return {"value": 50.0, "lower": 48.0, "upper": 52.0, "status": "good", "reasons": []}


def codes(tracker, time, tuning=TUNING):
    prediction = good()
    Standing(tracker, tuning, Pulse(), Upkeep(0.0, 15.0, None, 0, {}, None), "usable").serve(prediction, time)
    return [reason["code"] for reason in prediction["reasons"]]


@pytest.mark.parametrize("hours", [(8, 12, 16), (6, 6), (6, 14, 22), (9,)])
def test_a_lab_that_keeps_its_daily_round_is_never_overdue(hours):
    tracker = Tracker.start(TUNING, 0.0)
    for time in (day * DAY + hour * HOUR for day in range(9) for hour in hours):
        assert time < 3 * DAY or not codes(tracker, time)
        tracker.observe(time, 0.0, 1.0, TUNING)
    assert codes(tracker, time + 3 * DAY + HOUR) == ["lab_overdue"]


@pytest.mark.parametrize(
    ("gains", "frozen", "told"), [((0.0,), False, 1), (GAINS, True, 1), (GAINS, False, 0)]
)
def test_a_step_that_the_bias_may_not_follow_shows_in_the_status(gains, frozen, told):
    tuning = replace(TUNING, gains=gains)
    tracker = replace(Tracker.start(tuning, 0.0), frozen=frozen)
    for time in range(2):
        tracker.observe(time, 12.0, 1.0, tuning)
    assert codes(tracker, 2, tuning) == ["retrain"] * told


def restart(hours):
    pulse = Pulse()
    for hour in hours:
        pulse.advance(hour * HOUR, good(), DAY)
    return pulse.restarted


def test_late_readings_end_a_stop_only_if_they_fill_it():
    assert restart([1, 241, 240]) == restart([1, 240, 241]) == 240 * HOUR
    late = np.arange(2, 241).tolist()
    assert restart([1, 241, *late]) is restart([1, 241, *reversed(late)]) is None
    assert restart([1, 60, *random.Random(0).sample(late[:58], 58)]) is None
