"""How well `auto` holds on later data, beside scikit-learn's models on the same rows."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import process_time
from typing import Any

import numpy as np
from scipy.stats import gmean
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import data
from benchmarks.report import duration, print_table
from softsense.core import explain, simulator
from softsense.core.arrays import Matrix
from softsense.core.examples import Examples
from softsense.core.fit import Fitted, fit
from softsense.core.plan import make_plan
from softsense.core.recipe import Recipe
from softsense.core.series import Ticks
from softsense.core.split import SplitRule
from softsense.core.training import Watch

PEER_LAGS = (0, 1, 2, 3, 5, 7, 9, 12, 16, 24)
# The years 2011 to 2013.
TURBINE_TRAIN_ROWS = 22_191
SEEDS = range(5)
MAIN_TAGS = ("bottom_temp", "top_pressure", "feed_flow")


@dataclass(frozen=True)
class Plant:
    name: str
    rows: Matrix
    train_rows: int
    sequence: bool = False
    times: Ticks | None = None

    def examples(self) -> Examples:
        columns = data.as_columns(self.rows)
        if self.sequence or self.times is not None:
            return data.in_time(columns, self.times)
        return Examples.of_columns(columns, "y")


@dataclass(frozen=True)
class Run:
    examples: Examples
    fitted: Fitted
    seconds: float

    @classmethod
    def of(cls, examples: Examples, test_rows: int | None = None, method: str = "auto") -> "Run":
        """As a job with default settings does it. The time includes the refit; the errors are from before it."""
        recipe = Recipe(method, split=SplitRule(test_rows=test_rows), refit=method == "auto")
        began = process_time()
        fitted = fit(make_plan(examples, recipe), Watch())
        assert test_rows in (None, fitted.metrics["test"].rows), "a test row has no estimate"
        return cls(examples, fitted, process_time() - began)

    @property
    def rmse(self) -> float:
        return self.fitted.metrics["test"].rmse or 0.0

    @property
    def coverage(self) -> float:
        rows, found = self.fitted.estimates["test"]
        actual = self.examples.actual[rows]
        return float(np.mean((found.lower <= actual) & (actual <= found.upper)))


def plants() -> Iterator[Plant]:
    def first_70_percent(name: str, rows: Matrix, sequence: bool = False) -> Plant:
        return Plant(name, rows, int(0.7 * len(rows)), sequence)

    tower, dates = data.tower()
    yield replace(first_70_percent("Tower", tower), times=dates)
    yield first_70_percent("Debutanizer", data.debutanizer(), sequence=True)
    yield first_70_percent("SRU y2", data.sru(), sequence=True)
    yield Plant("Turbine NOx", data.turbine(), TURBINE_TRAIN_ROWS)
    yield first_70_percent("Power plant", data.power_plant())
    yield first_70_percent("Concrete", data.concrete())


def peers(inputs: int) -> dict[str, Any]:
    network = make_pipeline(StandardScaler(), MLPRegressor(random_state=0, max_iter=2_000))
    return {
        "Lasso": make_pipeline(StandardScaler(), LassoCV(max_iter=50_000)),
        "PLS": GridSearchCV(PLSRegression(), {"n_components": range(1, min(inputs, 15) + 1)}),
        "MLP": TransformedTargetRegressor(network, transformer=StandardScaler()),
        "Boosting": HistGradientBoostingRegressor(random_state=0),
    }


def peer_errors(plant: Plant, lags: tuple[int, ...] = (0,)) -> dict[str, float]:
    x = np.hstack([np.roll(plant.rows[:, :-1], lag, axis=0) for lag in lags])
    y, train, test = plant.rows[:, -1], slice(max(lags), plant.train_rows), slice(plant.train_rows, None)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return {
            name: float(np.mean((peer.fit(x[train], y[train]).predict(x[test]) - y[test]) ** 2) ** 0.5)
            for name, peer in peers(x.shape[1]).items()
        }


def real_plants() -> None:
    rows, lagged, ratios = [], [], []
    for plant in plants():
        run, errors = Run.of(plant.examples(), len(plant.rows) - plant.train_rows), peer_errors(plant)
        ratios.append(run.rmse / min(errors.values()))
        figures = [f"{error:.4g}" for error in (*errors.values(), run.rmse)]
        rows.append([plant.name, *figures, f"{ratios[-1]:.3f}", f"{run.coverage:.0%}", duration(run.seconds)])
        if plant.sequence:
            error, peer = min((error, peer) for peer, error in peer_errors(plant, PEER_LAGS).items())
            lagged.append([plant.name, peer, f"{error:.4g}", f"{run.rmse:.4g}", f"{run.rmse / error:.3f}"])
    rows.append(["Geometric mean", *[""] * 5, f"{gmean(ratios):.3f}", "", ""])
    print_table(
        "Test RMSE on later rows (targets: a mean ratio of 0.75, none over 1.10, each under 60 s)",
        ["Data", *peers(1), "auto", "Over the best peer", "Interval coverage", "CPU time"],
        rows,
    )
    print_table(
        "Against peers given hand-made lags (target: 1.0)",
        ["Data", "Best peer", "Its RMSE", "auto", "Ratio"],
        lagged,
    )


def simulated_fcc() -> None:
    """Trained on three months of labs, and tested on the three after them."""
    rows, noises = [], []
    for seed in SEEDS:
        run = Run.of(data.simulated_fcc(180, seed, irrelevant=30), test_rows=270)
        effects = explain.Probe(run.fitted.model, run.examples, run.fitted.lesson.learnt.rows).effects()
        minutes = run.fitted.model.features.step / run.examples.inputs.step
        found = [
            f"{minutes * (effects[tag].delay + effects[tag].lag):.0f}" if tag in effects else "not chosen"
            for tag in MAIN_TAGS
        ]
        noises.append(run.rmse / simulator.LAB_NOISE)
        irrelevant = len(set(effects) - set(simulator.TAGS))
        rows.append([seed, f"{noises[-1]:.2f}", len(effects), irrelevant, *found])
    truth = [sum(simulator.DYNAMICS[tag]) for tag in MAIN_TAGS]
    print_table(
        "Simulated FCC with 30 irrelevant tags (target: 1.3 times the lab noise); dead time plus lag in minutes",
        ["Seed", "RMSE over lab noise", "Inputs", "Irrelevant", *MAIN_TAGS],
        [*rows, ["Mean, and the truth", f"{np.mean(noises):.2f}", "", "", *truth]],
    )


def steady_process() -> Iterator[list[str]]:
    for method in ("auto", "linear", "marquardt"):
        coverages, good = [], []
        for seed in SEEDS:
            columns = simulator.steady_rows(1300, seed).columns
            run = Run.of(Examples.of_columns(columns, simulator.TARGET), 1000, method)
            # The refit has seen those rows, so statuses are taken on those of another run of the unit.
            later = np.array(
                [simulator.steady_rows(1000, 100 + seed).columns[t.name] for t in run.fitted.model.inputs]
            )
            coverages.append(run.coverage)
            good.append(np.mean([p["status"] == "good" for p in run.fitted.model.predict(later)]))
        yield [method, *(f"{np.mean(s):.1%} ({min(s):.1%} to {max(s):.1%})" for s in (coverages, good))]


def times() -> Iterator[list[str]]:
    table = data.simulated_columns(1000, 30)
    for name, examples, target in (
        ("1,000 rows by 30 tags", Examples.of_columns(table, "y"), 10),
        ("The same as a sequence", data.in_time(table), 10),
        ("A year of minute data with labs", data.simulated_fcc(365), 60),
        ("The same with 30 more tags", data.simulated_fcc(365, irrelevant=30), 60),
    ):
        yield [name, duration(Run.of(examples).seconds), duration(target)]


def main() -> None:
    real_plants()
    simulated_fcc()
    print_table(
        "Later rows of a simulated steady process, after 300 training rows (targets: 92-98%, and 95% or more)",
        ["Method", "Interval coverage", "Status `good`"],
        steady_process(),
    )
    print_table("Time to train `auto` on simulated data", ["Data", "CPU time", "Target"], times())
