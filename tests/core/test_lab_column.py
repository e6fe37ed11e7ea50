import numpy as np
import pytest

from softsense.core import lab_column

pytestmark = pytest.mark.parametrize("seed", range(5))


def labs(seed, regular=False):
    rng = np.random.default_rng(seed)
    gaps = np.full(40, 120) if regular else rng.integers(60, 200, 40)
    rows = np.concatenate([[0], np.cumsum(gaps)])
    return rows, 60 + 5 * rng.normal(size=len(rows)), np.arange(rows[-1] + 1)


def test_a_held_lab_gives_each_sample_once(seed):
    rows, results, times = labs(seed)
    held = results[np.searchsorted(rows, times, side="right") - 1]
    assert lab_column.looks_held(held)
    assert not lab_column.looks_drawn(times, held)
    assert set(rows[1:]) <= set(lab_column.held_samples(held)) <= set(rows)


@pytest.mark.parametrize("digits", [2, 4, 15])
def test_a_lab_drawn_as_lines_gives_its_corners_even_when_rounded(seed, digits):
    rows, results, times = labs(seed, regular=True)
    drawn = np.interp(times, rows, results).round(digits)
    assert lab_column.looks_drawn(times, drawn)
    found = lab_column.drawn_samples(times, drawn)
    assert len(rows) - 1 <= len(found) <= len(rows)
    assert np.abs(found[:, None] - rows).min(axis=1).max() <= (6 if digits == 2 else 0)


@pytest.mark.parametrize("digits", [0, 1, 3, 15])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_measured_tag_is_no_lab_however_smooth_or_coarse(seed, digits, noise):
    rng, times = np.random.default_rng(seed), np.arange(5000)
    curve = 5 * np.sin(times / rng.uniform(20, 300)) + 2 * np.sin(times / rng.uniform(10, 100))
    measured = (60 + curve + noise * rng.normal(size=5000)).round(digits)
    assert not lab_column.looks_drawn(times, measured)
    assert not lab_column.looks_held(measured)
