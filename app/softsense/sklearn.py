"""A scikit-learn regressor that trains in this process, as a worker would. It needs `softsense[sklearn]`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from softsense.core.arrays import Matrix, Vector
from softsense.core.examples import Examples
from softsense.core.features import History
from softsense.core.fit import fit
from softsense.core.plan import make_plan
from softsense.core.recipe import Recipe
from softsense.core.series import counted_times, spacing
from softsense.core.status import Prediction
from softsense.core.training import Watch
from softsense.services.job_request import JobRequest
from softsense.services.strict import first_fault


class SoftSensorRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """The parameters are a job's fields of the same names, and `random_state` is its `seed`.

    No rows are held back for a test unless `test_fraction` says so, since scikit-learn has its own ways to
    score. A row with NaN is left out of `fit`, and predicted as NaN if the model needs that input. With
    `sequence`, the rows are evenly spaced in time, and so are NaN until they have the past that it needs.

    After `fit`: `model_`, `metrics_` (by `train`, `validation` and `test`) and `verdict_`.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        hidden: Sequence[int] | None = None,
        activation: str = "tanh",
        weight_decay: float | None = None,
        max_iterations: int | None = None,
        max_seconds: float | None = None,
        test_fraction: float = 0.0,
        validation_fraction: float = 0.2,
        split: str = "time",
        sequence: bool = False,
        gain_signs: Mapping[str, int] | None = None,
        options: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.hidden = hidden
        self.activation = activation
        self.weight_decay = weight_decay
        self.max_iterations = max_iterations
        self.max_seconds = max_seconds
        self.test_fraction = test_fraction
        self.validation_fraction = validation_fraction
        self.split = split
        self.sequence = sequence
        self.gain_signs = gain_signs
        self.options = options
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """X is (rows, inputs), in time order if it has one."""
        recipe = self._recipe()
        rows, actual = validate_data(
            self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", ensure_min_samples=2, y_numeric=True
        )
        columns = dict(zip(self._names(), np.ascontiguousarray(rows.T), strict=True))
        if unknown := recipe.gain_signs.keys() - columns.keys():
            raise ValueError(f"`gain_signs` names {min(unknown)!r}, which is not among {list(columns)}.")
        target = "y"
        while target in columns:
            target += "_"
        examples = Examples.of_columns(columns | {target: np.asarray(actual, np.float64)}, target)
        if self.sequence:
            clock = counted_times(len(rows))
            inputs = replace(examples.inputs, step=spacing(clock))
            examples = replace(examples, inputs=inputs, history=History(clock, inputs.series(rows.T, clock)))
        # The caller chose the columns, so none is left out for giving the target away.
        fitted = fit(make_plan(replace(examples, named=True), recipe), Watch())
        self.model_, self.metrics_, self.verdict_ = fitted.model, fitted.metrics, fitted.verdict
        return self

    def predict(self, X: ArrayLike) -> Vector:
        """The values alone. `assess` says which of them to trust."""
        values, history = self._inputs(X)
        found = self.model_.estimator.estimate(self.model_.features.matrix(values, history)[0])
        return np.where(np.isfinite(found.upper) & np.isfinite(values).all(axis=0), found.values, np.nan)

    def assess(self, X: ArrayLike) -> list[Prediction]:
        """For each row, what the service answers: `value`, `lower`, `upper`, `status` and `reasons`."""
        values, history = self._inputs(X)
        return self.model_.predict(values, history)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", [f"x{place}" for place in range(self.n_features_in_)]))

    def _inputs(self, X: ArrayLike) -> tuple[Matrix, History | None]:
        check_is_fitted(self, "model_")
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        places = {name: place for place, name in enumerate(self._names())}
        values = rows.T[[places[tag] for tag in self.model_.features.tags]]
        return values, self.model_.features.history(values, None)

    def _recipe(self) -> Recipe:
        """Checked by the rules of a job. Grids and searches give NumPy numbers, and tuples."""
        fields = {name: value for name, value in self.get_params().items() if value is not None}
        seed = fields.pop("random_state", None)
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        fields = {name: np.asarray(value).tolist() for name, value in (fields | {"seed": seed}).items()}
        try:
            request = JobRequest(dataset_id="", target="", **fields)
        except ValidationError as error:
            raise ValueError(first_fault(error)) from None
        return replace(request.recipe(), gain_signs=request.gain_signs)
