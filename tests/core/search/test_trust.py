"""What is said of a model: its verdict, interval and status."""

import numpy as np
import pytest

from softsense.core import simulator
from softsense.core.examples import Examples
from tests.core.search import plants
from tests.core.search.plants import train


def test_pure_noise_is_not_usable_and_its_estimates_are_not_good(rng):
    fitted = train(
        plants.table(rng, plants.wander(rng, 10, 100), np.zeros(100)), hidden=(2,), max_iterations=5
    )
    assert fitted.verdict.grade == "not_usable"
    (prediction,) = fitted.model.predict(np.full((len(fitted.model.inputs), 1), 100.0))
    assert prediction["status"] == "uncertain"


def test_tags_that_only_wander_beside_the_target_are_never_usable(rng):
    for _ in range(4):
        x = plants.wander(rng, 11, 300, 60)
        assert train(plants.table(rng, x[1:], 3 * x[0]), "linear").verdict.grade != "usable"


def test_telling_summer_from_winter_grade_is_weak(rng):
    verdict = train(plants.seasons(rng), "linear").verdict
    assert verdict.grade == "weak"
    assert verdict.skill_within_periods < 0.2 < 0.9 < verdict.skill


def test_a_typo_or_a_shutdown_in_the_test_rows_shows_in_the_metrics_but_does_not_condemn(rng):
    columns = plants.straight(rng, 400)
    columns["y"][390] *= 10
    for name in ("x0", "x1", "x2", "y"):
        columns[name][340:350] = 0
    fitted = train(columns, "linear")
    assert (fitted.verdict.grade, fitted.metrics["test"].rows) == ("usable", 80)
    assert fitted.metrics["test"].rmse > 10
    assert "11 of the test rows" in fitted.verdict.reasons[-1]


def test_a_process_that_has_moved_is_not_taken_for_wrong_labs(rng):
    columns = plants.straight(rng, 400)
    columns["y"][385:] += 30
    assert train(columns, "linear").verdict.grade == "not_usable"


@pytest.mark.parametrize(("method", "hidden"), [("auto", (3,)), ("linear", None), ("marquardt", None)])
def test_later_rows_of_a_steady_process_are_covered_and_good(method, hidden):
    columns = simulator.steady_rows(2500, seed=1).columns
    model = train(Examples.of_columns(columns, "rvp"), method, test_rows=2000, hidden=hidden).model
    later = model.predict(np.array([columns[tag.name][500:] for tag in model.inputs]))
    covered = [p["lower"] <= lab <= p["upper"] for p, lab in zip(later, columns["rvp"][500:], strict=True)]
    assert 0.92 <= np.mean(covered) <= 0.98
    assert np.mean([p["status"] == "good" for p in later]) >= 0.95


def test_an_unseen_combination_is_uncertain_and_has_a_wider_interval(rng):
    x = plants.wander(rng, 3, 300)
    x[1] = x[0] + 0.2 * x[1]
    model = train(plants.table(rng, x, 3 * x[0] - 5 * x[1] + x[2]), "linear").model
    usual, unseen = model.predict(np.array([[101.5, 101.5], [101.5, 98.5], [100, 100]]))
    assert (usual["status"], unseen["status"]) == ("good", "uncertain")
    assert {(r["code"], r["tag"]) for r in unseen["reasons"]} == {
        ("unusual_combination", t) for t in ("x0", "x1")
    }
    assert unseen["upper"] - unseen["lower"] > 2 * (usual["upper"] - usual["lower"])


def test_a_solver_with_few_validation_rows_still_covers_later_ones(rng):
    covered = []
    for _ in range(8):
        columns = plants.straight(rng, 400, 5)
        rows, found = train(columns, "marquardt", test_rows=300).estimates["test"]
        covered.append((found.lower <= columns["y"][rows]) & (columns["y"][rows] <= found.upper))
    assert 0.92 <= np.mean(covered) <= 0.98
