import numpy as np
import pytest

from softsense.core.sensor.bias import GAINS, Tracker, Tuning
from softsense.core.sensor.health import assess
from softsense.core.sensor.replay import Stretch, choose_gain

TUNING = Tuning(GAINS, limit=12.0, target_deviation=6.0)


def live(errors, first_gain=0.0):
    """For each lab: its residual, whether the interval covered it, and the health after it."""
    tracker, rows = Tracker.start(TUNING, first_gain), []
    for time, error in enumerate(errors.tolist()):
        residual = error - tracker.bias
        covered = abs(residual) <= 1.96 * tracker.stretch
        tracker.observe(time, error, 1.0, TUNING)
        rows.append((residual, covered, assess(tracker, abs(tracker.bias) >= 12, 0.0, "usable").state))
    return [np.array(column) for column in zip(*rows, strict=True)]


def stretch(errors, lab_every=1, delay=0):
    return Stretch(np.arange(len(errors)), np.array(errors, float), np.ones(len(errors)), lab_every, delay)


@pytest.mark.parametrize("seed", range(3))
def test_on_a_steady_plant_feedback_costs_little_and_raises_few_alarms(seed):
    noise = np.random.default_rng(seed).normal(size=3000)
    residuals, covered, states = live(noise)
    assert residuals.std() < 1.03 * noise.std()
    assert 0.93 < covered.mean() < 0.97
    assert np.mean(states != "ok") < 0.02
    assert "retrain" not in states


@pytest.mark.parametrize("seed", range(3))
def test_a_drift_is_followed_even_if_training_chose_no_feedback_and_is_reported(seed):
    drift = np.arange(200) * 0.03
    residuals, _, states = live(drift + np.random.default_rng(seed).normal(size=200))
    assert np.sqrt(np.mean(residuals[50:] ** 2)) < 1.3
    assert "watch" in states[:70]
    assert states[-1] == "retrain"


def test_the_interval_widens_with_the_residuals():
    _, covered, states = live(3 * np.random.default_rng(0).normal(size=600))
    assert covered[60:].mean() > 0.92
    assert states[-1] == "retrain"


def test_the_back_test_chooses_no_gain_for_noise_and_some_for_wander():
    noise = np.random.default_rng(0).normal(size=(2, 500))
    assert choose_gain(stretch(noise[0]), TUNING) == 0
    assert choose_gain(stretch(noise[0] + 0.3 * noise[1].cumsum()), TUNING) >= 0.2


@pytest.mark.parametrize(("lab_every", "delay", "blind"), [(1, 0, 1), (1, 4, 4), (5, 0, 1), (5, 7, 7)])
def test_a_replay_knows_no_lab_before_it_is_reported(lab_every, delay, blind):
    assert stretch([2] * 20, lab_every, delay).rmse(1.0, TUNING) == pytest.approx((4 * blind / 20) ** 0.5)
