"""What is told of a model: a summary for every list, and a longer report."""

from datetime import UTC, datetime

import numpy as np
from pydantic import BaseModel, Field

from softsense.core import explain
from softsense.core.arrays import Rows
from softsense.core.explain import Effect, ResponseCurve
from softsense.core.features import Feature
from softsense.core.fit import Fitted
from softsense.core.lesson import Trial
from softsense.core.metrics import Metrics
from softsense.core.model import Model
from softsense.core.network import Network
from softsense.core.plan import Plan
from softsense.core.sensor.upkeep import Replay, Upkeep, learn
from softsense.core.series import SECOND
from softsense.core.solvers.base import Stop
from softsense.core.tag import Tag
from softsense.core.verdict import Verdict
from softsense.services.jobs import Job
from softsense.services.times import moment
from softsense.services.trends import Position
from softsense.tables import Note

LISTED_DISTRUSTED = 1_000
LISTED_ROWS = 20_000


class InputSummary(BaseModel):
    name: str
    unit: str | None
    min: float = Field(description="The lowest value in the training rows.")
    max: float
    gain: float = Field(description="The mean change in the target for one unit of it, the others held.")
    importance: float = Field(description="Its share in the movement of the estimate; together they make 1.")
    delay_rows: float = Field(description="Its dead time, in samples.")
    lag_rows: float = Field(description="The time constant of its lag, in samples.")
    delay_seconds: float | None
    lag_seconds: float | None


class Scores(BaseModel):
    train: Metrics
    validation: Metrics
    test: Metrics


class ModelSummary(BaseModel):
    id: str
    target: str
    unit: str | None
    verdict: Verdict
    metrics: Scores
    cross_validation: Metrics | None = Field(
        description="A search's errors on the training rows it held out."
    )
    test_coverage: float | None = Field(description="The share of the test rows within their 95% interval.")
    refit: bool = Field(
        description="It was fitted again on all rows. All these figures are from before that."
    )
    replay: Replay | None = Field(description="The test rows with and without lab feedback.")
    upkeep: Upkeep = Field(description="What a sensor starts from.")
    inputs: list[InputSummary]
    equation: str | None = Field(description="In engineering units, if the model is linear.")
    formulas: dict[str, str]
    filters: list[str] = Field(description="Outside these, a prediction is `bad`.")
    sample_seconds: float | None = Field(description="The time from one sample to the next, in training.")
    history_rows: int = Field(description="How many earlier samples a prediction needs.")
    method: str
    kind: str = Field(description="What the method made, such as `network` or `lasso + kernel`.")
    log_target: bool = Field(description="It estimates the target's logarithm, and turns that back.")
    network: Network | None = Field(description="Of an average of networks, the shape of each.")
    best_iteration: int = Field(description="The iteration of the job's history that gave it.")
    stop_reason: Stop
    notes: list[Note]
    job_id: str | None = Field(description="Null for an imported model, as is `dataset_id`.")
    dataset_id: str | None
    created_at: datetime


class Estimated(BaseModel):
    """Parallel lists, evenly thinned if long."""

    times: list[Position]
    actual: list[float]
    predicted: list[float]
    lower: list[float]
    upper: list[float]


class Distrusted(BaseModel):
    time: Position
    actual: float
    reason: str


class Report(BaseModel):
    train: Estimated
    test: Estimated = Field(description="From before any refit.")
    response_curves: list[ResponseCurve]
    candidates: list[Trial]
    distrusted: list[Distrusted] = Field(description="Training rows that were left out as wrong or stopped.")


def describe(model_id: str, job: Job, plan: Plan, fitted: Fitted) -> tuple[ModelSummary, Report]:
    model, lesson, examples = fitted.model, fitted.lesson, plan.examples
    features, ensembles = model.features, model.estimator.regressor.ensembles
    probe = explain.Probe(model, examples, lesson.learnt.rows)
    effects, seconds = probe.effects(), features.step / SECOND if features.timed else None
    test_rows, test = fitted.estimates["test"]
    actual = examples.actual[test_rows]
    upkeep, replay = learn(plan, fitted, job.request.lab_every)
    summary = ModelSummary(
        id=model_id,
        target=model.target.name,
        unit=model.target.unit,
        verdict=fitted.verdict,
        metrics=Scores(**fitted.metrics),
        cross_validation=lesson.cross_validation,
        test_coverage=float(np.mean((test.lower <= actual) & (actual <= test.upper)))
        if len(actual)
        else None,
        refit=plan.recipe.refit,
        replay=replay,
        upkeep=upkeep,
        inputs=[_input(tag, effects[tag.name], seconds) for tag in model.inputs],
        equation=_equation(model, seconds),
        formulas={name: formula.text for name, formula in features.formulas.items()},
        filters=[condition.text for condition in features.filters],
        sample_seconds=seconds,
        history_rows=features.history_rows,
        method=job.method,
        kind=" + ".join(trial.kind for trial in lesson.trials if trial.chosen) or "network",
        log_target=model.estimator.log_top is not None,
        network=ensembles[0].network if ensembles else None,
        best_iteration=lesson.iteration,
        stop_reason=lesson.stop,
        notes=job.notes + _notes(fitted, plan),
        job_id=job.id,
        dataset_id=job.dataset_id,
        created_at=datetime.now(UTC),
    )

    def positions(rows: Rows) -> list[Position]:
        if examples.history and features.timed:
            return [moment(time) for time in examples.history.moments[rows].tolist()]
        return list(rows.tolist())

    def listed(*parts: str) -> Estimated:
        rows = np.concatenate([fitted.estimates[part][0] for part in parts])
        kept = np.argsort(rows)[:: 1 + len(rows) // LISTED_ROWS]
        values, lower, upper, _ = np.hstack([fitted.estimates[part][1] for part in parts])[:, kept].tolist()
        actual = examples.actual[rows[kept]].tolist()
        return Estimated(
            times=positions(rows[kept]), actual=actual, predicted=values, lower=lower, upper=upper
        )

    doubted = np.array(sorted(lesson.distrusted)[:LISTED_DISTRUSTED], np.intp)
    return summary, Report(
        train=listed("train", "validation"),
        test=listed("test"),
        response_curves=list(probe.curves(effects)),
        candidates=list(lesson.trials),
        distrusted=[
            Distrusted(time=time, actual=examples.actual[row], reason=lesson.distrusted[row])
            for row, time in zip(doubted.tolist(), positions(doubted), strict=True)
        ],
    )


def _input(tag: Tag, effect: Effect, seconds: float | None) -> InputSummary:
    return InputSummary(
        name=tag.name,
        unit=tag.unit,
        min=tag.low,
        max=tag.high,
        gain=effect.gain,
        importance=effect.importance,
        delay_rows=effect.delay,
        lag_rows=effect.lag,
        delay_seconds=seconds and effect.delay * seconds,
        lag_seconds=seconds and effect.lag * seconds,
    )


def _equation(model: Model, seconds: float | None) -> str | None:
    def term(feature: Feature) -> str:
        spans = {"delay": feature.delay, "lag": feature.lag}
        past = [
            f"{name} {f'{n * seconds:g} s' if seconds else f'{n:g} rows'}" for name, n in spans.items() if n
        ]
        return f"{feature.source}[{', '.join(past)}]" if past else feature.source

    if (found := explain.equation(model)) is None:
        return None
    terms = (
        f" {'-' if slope < 0 else '+'} {abs(slope):.9g} * {term(feature)}"
        for feature, slope in found[1].items()
    )
    return f"{model.target.name} = {found[0]:.9g}{''.join(terms)}"


def _notes(fitted: Fitted, plan: Plan) -> list[Note]:
    lesson = fitted.lesson
    notes = [
        Note(
            "gives_target_away", name, f"{name} {why}, so it is not an input. To use it, name it in `inputs`."
        )
        for name, why in lesson.inputs_left_out.items()
    ]
    if lesson.distrusted:
        message = f"{len(lesson.distrusted):,} training rows look like wrong labs or a shutdown; the report lists them."
        notes.append(Note("rows_distrusted", None, message))
    if short := len(plan.split.test) - fitted.metrics["test"].rows:
        notes.append(
            Note("test_rows_left_out", None, f"{short:,} test rows lack the past that the model needs.")
        )
    return notes
