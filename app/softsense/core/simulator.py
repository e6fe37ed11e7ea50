"""Simulated data for the gasoline stabiliser of an FCC unit.

Wu and He never published their rows. This stand-in keeps their eight inputs and spans; every
coefficient is ours, chosen for its sign and a plausible size. Six causes move the eight tags, and
the Reid vapour pressure (RVP) of the bottoms follows from the tags.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.special import expit

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Records:
    """Simulated rows: times (UTC, in microseconds) and one array per column."""

    times: NDArray[np.datetime64]
    columns: dict[str, Floats]


@dataclass(frozen=True)
class _Tag:
    low: float
    high: float
    digits: int
    stripping: float  # How much more butane leaves the bottoms as this tag rises, the others held.
    causes: tuple[float, ...]  # Its response to each of _CAUSE_HOURS, in that order.


# How long each cause takes to forget its past.
_CAUSE_HOURS = {"throughput": 12, "preheat": 5, "cooling_water": 10, "duty": 3, "pressure": 6, "reflux": 4}

# Boiling points rise with pressure, reflux follows the feed and cools the top, and the two
# temperatures at the reboiler move almost as one.
_TAGS = {
    "feed_flow": _Tag(75, 120, 1, -0.18, (1.0, 0.0, 0.0, 0.0, 0.0, 0.0)),
    "feed_temp": _Tag(124, 140, 1, 0.12, (-0.45, 0.85, 0.0, 0.25, 0.0, 0.0)),
    "bottom_temp": _Tag(152, 165, 1, 0.55, (-0.25, 0.25, 0.0, 0.9, 0.2, -0.1)),
    "reboiler_vapour_temp": _Tag(158, 170, 1, 0.2, (-0.1, 0.15, 0.0, 0.95, 0.2, -0.05)),
    "top_temp": _Tag(49, 56, 1, 0.1, (0.0, 0.2, 0.35, 0.5, 0.45, -0.6)),
    "top_pressure": _Tag(9.0, 10.5, 2, -0.4, (0.25, 0.0, 0.45, 0.0, 0.85, 0.0)),
    "reflux_flow": _Tag(24, 36, 1, -0.08, (0.6, 0.0, 0.1, 0.25, 0.0, 0.75)),
    "reflux_temp": _Tag(33, 37, 1, 0.04, (0.3, 0.0, 0.9, 0.1, 0.0, 0.15)),
}

TAGS = tuple(_TAGS)
TARGET = "rvp"

LAB_NOISE = 0.7
"""The standard deviation of a lab result, in kPa."""

DYNAMICS = {
    "feed_flow": (20, 25),
    "feed_temp": (20, 30),
    "bottom_temp": (10, 15),
    "reboiler_vapour_temp": (15, 20),
    "top_temp": (30, 35),
    "top_pressure": (5, 10),
    "reflux_flow": (35, 40),
    "reflux_temp": (40, 45),
}
"""Each tag's dead time and first-order lag on the way to the RVP, in minutes."""

_START = np.datetime64("2025-01-01T00:00", "us")
_MINUTES_PER_DAY = 24 * 60
_LAB_MINUTES = 8 * 60
_FIRST_LAB_MINUTE = 6 * 60
_OWN_MOVEMENT = 0.15  # What a tag does apart from the causes, which have unit variance.
_INSTRUMENT_NOISE = 0.01  # Of half the span.
_DRIFT_KPA = 2.0
_DRIFT_DAYS = 30


def steady_rows(rows: int = 276, seed: int = 0) -> Records:
    """One row per lab, eight hours apart, each from a column that has settled."""
    rng = np.random.default_rng(seed)
    levels = _levels(rng.standard_normal((len(_CAUSE_HOURS), rows)), rng.standard_normal((len(TAGS), rows)))
    times = _times(_FIRST_LAB_MINUTE + _LAB_MINUTES * np.arange(rows))
    return Records(times, _readings(levels, rng) | _lab_results(_rvp(levels), rng))


def minute_data(days: int, seed: int = 0, drift: float = 1.0) -> tuple[Records, Records]:
    """The tags every minute, and a lab every eight hours, stamped with its sample time.

    `drift` scales a slow change in RVP that no tag shows. It leaves the tags and the noise as they are.
    """
    rng = np.random.default_rng(seed)
    # A day that is thrown away lets the dead times and lags fill.
    minutes = (days + 1) * _MINUTES_PER_DAY
    causes = np.array([_wander(minutes, 60 * hours, rng) for hours in _CAUSE_HOURS.values()])
    own = np.array([_wander(minutes, 60, rng) for _ in TAGS])
    levels = _levels(causes, own)
    felt = np.array([_delayed(level, *DYNAMICS[tag]) for tag, level in zip(TAGS, levels, strict=True)])
    levels, felt = levels[:, _MINUTES_PER_DAY:], felt[:, _MINUTES_PER_DAY:]

    times = _times(np.arange(days * _MINUTES_PER_DAY))
    sampled = slice(_FIRST_LAB_MINUTE, None, _LAB_MINUTES)
    rvp = _rvp(felt[:, sampled])
    slow = _wander(len(rvp), _DRIFT_DAYS * _MINUTES_PER_DAY / _LAB_MINUTES, rng)
    rvp += drift * _DRIFT_KPA * (slow - slow[:1])
    return Records(times, _readings(levels, rng)), Records(times[sampled].copy(), _lab_results(rvp, rng))


def _levels(causes: Floats, own: Floats) -> Floats:
    """Each tag's place in its span, from -1 to 1, as (tags, rows). Operators keep it inside."""
    responses = np.array([tag.causes for tag in _TAGS.values()])
    levels: Floats = np.tanh(0.65 * (responses @ causes + _OWN_MOVEMENT * own))
    return levels


def _rvp(levels: Floats) -> Floats:
    """The true RVP in kPa, for levels of shape (tags, rows)."""
    level = dict(zip(TAGS, levels, strict=True))
    stripping = np.array([tag.stripping for tag in _TAGS.values()]) @ levels
    # Trays separate less well as feed and reflux together bring them near flooding.
    flooding = 0.5 * expit(4 * (level["feed_flow"] + level["reflux_flow"] - 1))
    # Once the butane is gone, more heat changes little: the gasoline's own vapour pressure is the floor.
    butane: Floats = expit(-2.3 * (stripping - flooding) - 0.7)
    return 40 + 45 * butane


def _readings(levels: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    noisy = levels + _INSTRUMENT_NOISE * rng.standard_normal(levels.shape)
    return {
        name: np.round(tag.low + (tag.high - tag.low) * (level + 1) / 2, tag.digits)
        for (name, tag), level in zip(_TAGS.items(), noisy, strict=True)
    }


def _lab_results(rvp: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    return {TARGET: np.round(rvp + LAB_NOISE * rng.standard_normal(len(rvp)), 1)}


def _wander(steps: int, memory: float, rng: np.random.Generator) -> Floats:
    """A stationary first-order autoregression with unit variance and a time constant of `memory` steps."""
    shocks = rng.standard_normal(steps + 1)
    return _lagged(shocks[1:] / np.sqrt(np.tanh(0.5 / memory)), memory, start=shocks[0])


def _delayed(signal: Floats, dead_time: int, lag: int) -> Floats:
    late = np.pad(signal, (dead_time, 0), mode="edge")[: len(signal)]
    return _lagged(late, lag, start=signal[0])


def _lagged(signal: Floats, lag: float, start: float) -> Floats:
    kept = np.exp(-1 / lag)
    filtered, _ = scipy.signal.lfilter([1 - kept], [1, -kept], signal, zi=[kept * start])
    return np.asarray(filtered, dtype=np.float64)


def _times(minutes: NDArray[np.integer]) -> NDArray[np.datetime64]:
    return np.asarray(_START + minutes.astype("timedelta64[m]"), dtype="datetime64[us]")
