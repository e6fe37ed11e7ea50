"""How a search runs: what it may look at, its budget and its progress."""

from itertools import count

import numpy as np
import pytest

from benchmarks.data import in_time
from softsense.core import model_file
from softsense.core.solvers.base import Stop
from softsense.core.training import Interrupted, Watch
from tests.core.search import plants
from tests.core.search.plants import train


def test_without_the_refit_the_test_rows_targets_change_nothing(rng):
    """The two runs also show that a seed repeats."""
    columns = plants.bent(rng, 160, 3, memory=3)
    changed = columns | {"y": np.r_[columns["y"][:120], rng.normal(0, 99, 40)]}
    first, second = (
        train(in_time(each), test_rows=40, max_iterations=4, options={"max_delay_seconds": 2}).model
        for each in (columns, changed)
    )
    assert not first.estimator.regressor.is_linear
    values = np.array([columns[tag.name] for tag in first.inputs]) + rng.normal(size=160)
    history = first.features.history(values, None)
    assert first.predict(values, history) == second.predict(values, history)
    assert model_file.dump(first) == model_file.dump(second)


def test_the_refit_knows_the_newest_rows_and_leaves_the_figures(rng):
    columns = plants.straight(rng)
    columns["x0"][270:] += 8
    columns["y"][270:] += 16
    before, after = (train(columns, "linear", refit=refit) for refit in (False, True))
    assert (before.metrics, before.verdict) == (after.metrics, after.verdict)
    assert after.model.inputs[0].high == columns["x0"].max() > before.model.inputs[0].high


@pytest.mark.parametrize("seconds", [1, 3000])
def test_a_search_that_runs_out_of_time_still_gives_a_model(rng, seconds):
    """Each look at this clock takes a second."""
    clock = count()
    fitted = train(plants.bent(rng), watch=Watch(clock=clock.__next__), max_seconds=seconds, refit=True)
    assert fitted.lesson.stop is Stop.MAX_SECONDS
    assert next(clock) < seconds + 100
    assert fitted.verdict.skill > 0.3


def test_progress_rises_until_a_cancellation_ends_the_search(rng):
    seen = []

    def clock():
        seen.append(watch.progress)
        watch.cancelled = watch.progress > 0.25
        return 0.0

    watch = Watch(clock=clock)
    with pytest.raises(Interrupted):
        train(plants.straight(rng, 60, 3), watch=watch)
    assert seen == sorted(seen)
    assert sum(progress > 0.25 for progress in seen) <= 2
