"""The API's answers and keyword arguments as types. /docs on a server describes each field.

Generated from the server's schemas. Do not edit: run `python -m tests.client.shapes`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypedDict


@dataclass(frozen=True, kw_only=True)
class Answer:
    value: float | None
    lower: float | None
    upper: float | None
    status: Literal["good", "uncertain", "bad"]
    reasons: list[Reason]


@dataclass(frozen=True, kw_only=True)
class Baselines:
    mean: float | None = None
    linear: float | None = None
    last_result: float | None = None


@dataclass(frozen=True, kw_only=True)
class Challenger:
    model_id: str
    bias: float
    recent: Duel
    unseen: Duel


@dataclass(frozen=True, kw_only=True)
class Change:
    time: datetime
    action: str
    detail: dict[str, Any]
    by: str | None


@dataclass(frozen=True, kw_only=True)
class ColumnSummary:
    name: str
    unit: str | None
    description: str | None
    count: int
    missing: int
    min: float | None
    max: float | None
    mean: float | None
    clock: int | None = None
    hold_seconds: float | None = None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    id: str
    job_ids: list[str]
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    jobs: list[Job]
    curves: dict[str, History]
    levels: list[Level]


@dataclass(frozen=True, kw_only=True)
class ComparisonSummary:
    id: str
    job_ids: list[str]


@dataclass(frozen=True, kw_only=True)
class Dataset:
    id: str
    name: str
    rows: int
    time: Period | None
    time_column: str | None
    columns: list[ColumnSummary]
    notes: list[Note]
    options: dict[str, Any]
    file_name: str
    file_bytes: int
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class Distrusted:
    time: datetime | int
    actual: float
    reason: str


@dataclass(frozen=True, kw_only=True)
class Duel:
    labs: int
    champion_rmse: float | None
    challenger_rmse: float | None


@dataclass(frozen=True, kw_only=True)
class Estimated:
    times: list[datetime | int]
    actual: list[float]
    predicted: list[float]
    lower: list[float]
    upper: list[float]


@dataclass(frozen=True, kw_only=True)
class Excluded:
    start: datetime
    end: datetime


@dataclass(frozen=True, kw_only=True)
class Health:
    state: Literal["ok", "watch", "retrain"]
    reasons: list[Symptom]


@dataclass(frozen=True, kw_only=True)
class History:
    iteration: list[int]
    seconds: list[float]
    train_rmse: list[float]
    validation_rmse: list[float | None]


@dataclass(frozen=True, kw_only=True)
class InputSummary:
    name: str
    unit: str | None
    min: float
    max: float
    gain: float
    importance: float
    delay_rows: float
    lag_rows: float
    delay_seconds: float | None
    lag_seconds: float | None


@dataclass(frozen=True, kw_only=True)
class Job:
    id: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    stop_reason: (
        Literal[
            "converged",
            "stalled",
            "diverged",
            "early_stopping",
            "target_rmse",
            "max_iterations",
            "max_seconds",
            "cancelled",
        ]
        | None
    )
    model_id: str | None
    error: str | None
    dataset_id: str
    target: str
    method: str
    request: JobRequest
    notes: list[Note]
    attempt: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class JobRequest:
    dataset_id: str
    target: str
    lab_dataset_id: str | None = None
    inputs: list[str] | None = None
    lab_delay_seconds: float
    lab_every: int
    target_kind: Literal["auto", "samples", "held", "lines"]
    window_seconds: float
    hold_seconds: float | None = None
    interpolation: Literal["hold", "linear"]
    exclude: list[Excluded]
    filters: list[str]
    formulas: dict[str, str]
    hidden: list[int] | None = None
    activation: Literal["tanh", "logistic"]
    output: Literal["linear", "logistic"]
    seed: int
    weight_decay: float | None = None
    published: bool
    max_iterations: int | None = None
    max_seconds: float | None = None
    target_rmse: float | None = None
    test_fraction: float | None = None
    test_rows: int | None = None
    validation_fraction: float
    split: Literal["time", "random"]
    sequence: bool
    gain_signs: dict[str, Literal[-1, 1]]
    refit: bool | None = None
    method: str
    options: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Lab:
    sample_id: str
    sampled_at: datetime
    value: float
    accepted: bool
    reason: str | None
    raw: float | None
    estimate: float | None = None


@dataclass(frozen=True, kw_only=True)
class LabAnswer:
    sample_id: str
    sampled_at: datetime
    value: float
    accepted: bool
    reason: str | None
    raw: float | None
    estimate: float | None = None
    bias: float


@dataclass(frozen=True, kw_only=True)
class LabFileAnswer:
    column: str
    labs: int
    already_known: int
    accepted: int
    bias: float
    notes: list[Note]


@dataclass(frozen=True, kw_only=True)
class Level:
    train_rmse: float
    seconds: dict[str, float | None]
    iterations: dict[str, int | None]


@dataclass(frozen=True, kw_only=True)
class MethodSummary:
    name: str
    summary: str
    max_iterations: int | None
    max_weights: int | None
    options: dict[str, dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Metrics:
    rows: int
    rmse: float | None = None
    mae: float | None = None
    r2: float | None = None


@dataclass(frozen=True, kw_only=True)
class ModelSummary:
    id: str
    target: str
    unit: str | None
    verdict: Verdict
    metrics: Scores
    cross_validation: Metrics | None
    test_coverage: float | None
    refit: bool
    replay: Replay | None
    upkeep: Upkeep
    inputs: list[InputSummary]
    equation: str | None
    formulas: dict[str, str]
    filters: list[str]
    sample_seconds: float | None
    history_rows: int
    method: str
    kind: str
    log_target: bool
    network: Network | None
    best_iteration: int
    stop_reason: Literal[
        "converged",
        "stalled",
        "diverged",
        "early_stopping",
        "target_rmse",
        "max_iterations",
        "max_seconds",
        "cancelled",
    ]
    notes: list[Note]
    job_id: str | None
    dataset_id: str | None
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class Network:
    inputs: int
    hidden: list[int]
    activation: Literal["tanh", "logistic"]
    output: Literal["linear", "logistic"]


@dataclass(frozen=True, kw_only=True)
class Note:
    code: str
    column: str | None
    message: str


@dataclass(frozen=True, kw_only=True)
class Period:
    start: datetime
    end: datetime


@dataclass(frozen=True, kw_only=True)
class Reason:
    code: str
    tag: str | None
    message: str


@dataclass(frozen=True, kw_only=True)
class Replay:
    gain: float
    rows: int
    labs: int
    rmse_without_feedback: float
    rmse_with_feedback: float


@dataclass(frozen=True, kw_only=True)
class Report:
    train: Estimated
    test: Estimated
    response_curves: list[ResponseCurve]
    candidates: list[Trial]
    distrusted: list[Distrusted]


@dataclass(frozen=True, kw_only=True)
class ResponseCurve:
    name: str
    values: list[float]
    estimates: list[float]


@dataclass(frozen=True, kw_only=True)
class Scores:
    train: Metrics
    validation: Metrics
    test: Metrics


@dataclass(frozen=True, kw_only=True)
class SensorAnswer:
    value: float | None
    lower: float | None
    upper: float | None
    status: Literal["good", "uncertain", "bad"]
    reasons: list[Reason]
    raw: float | None


@dataclass(frozen=True, kw_only=True)
class SensorDetail:
    name: str
    version: int
    model_id: str
    target: str
    unit: str | None
    bias: float
    bias_frozen: bool
    bias_limit: float
    gain: float
    health: Health
    latest: Served | None
    last_lab_at: datetime | None
    challenger_id: str | None
    created_at: datetime
    inputs: list[str]
    settings: SensorOptions
    versions: list[Version]
    challenger: Challenger | None
    retrain_job_id: str | None


@dataclass(frozen=True, kw_only=True)
class SensorOptions:
    tag_map: dict[str, Source]
    gain: float | None = None
    bias_limit: float | None = None
    hold_seconds: float | None = None
    stale_seconds: float | None = None
    lab_interval_seconds: float | None = None
    retention_days: float | None = None


@dataclass(frozen=True, kw_only=True)
class SensorSummary:
    name: str
    version: int
    model_id: str
    target: str
    unit: str | None
    bias: float
    bias_frozen: bool
    bias_limit: float
    gain: float
    health: Health
    latest: Served | None
    last_lab_at: datetime | None
    challenger_id: str | None
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class Served:
    value: float | None
    lower: float | None
    upper: float | None
    status: Literal["good", "uncertain", "bad"]
    reasons: list[Reason]
    raw: float | None
    time: datetime
    version: int
    challenger: float | None = None


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str | None = None
    scale: float
    offset: float


@dataclass(frozen=True, kw_only=True)
class Symptom:
    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Trial:
    kind: str
    setting: str
    inputs: float
    rmse: float
    chosen: bool


@dataclass(frozen=True, kw_only=True)
class Upkeep:
    gain: float
    target_deviation: float
    lab_seconds: float | None
    lab_delay_seconds: float
    flat_rows: dict[str, int]
    trained_until: float | None


@dataclass(frozen=True, kw_only=True)
class Verdict:
    grade: Literal["usable", "weak", "not_usable"]
    reasons: list[str]
    baselines: Baselines
    skill: float | None = None
    skill_within_periods: float | None = None


@dataclass(frozen=True, kw_only=True)
class Version:
    version: int
    model_id: str
    created_at: datetime


class Reading(TypedDict, total=False):
    encoding: str | None
    code_pages: str | None
    separator: Literal[",", ";", "|", "tab", "space"] | None
    sheet: str | None
    header_row: int | None
    data_row: int | None
    bad_rows: Literal["drop", "refuse"] | None
    footer_rows: int | None
    time_column: str | None
    clock_column: str | None
    time_format: str | None
    timezone: str | None
    day_first: bool | None
    year_first: bool | None
    repeated_times: Literal["first", "last", "all"] | None
    layout: Literal["wide", "long", "paired"] | None
    tag_column: Sequence[str]
    value_column: str | None
    quality_column: str | None
    good_quality: Sequence[str]
    unit: Sequence[str]
    decimal: Literal[".", ","] | None
    missing: Sequence[str]
    keep: Sequence[str]
    lab_notation: Literal["number", "half", "missing"] | None


class Training(TypedDict, total=False):
    inputs: Sequence[str] | None
    lab_delay_seconds: float
    lab_every: int
    target_kind: Literal["auto", "samples", "held", "lines"]
    window_seconds: float
    hold_seconds: float | None
    interpolation: Literal["hold", "linear"]
    exclude: Sequence[Mapping[str, Any]]
    filters: Sequence[str]
    formulas: Mapping[str, str]
    hidden: Sequence[int] | None
    activation: Literal["tanh", "logistic"]
    output: Literal["linear", "logistic"]
    seed: int
    weight_decay: float | None
    published: bool
    max_iterations: int | None
    max_seconds: float | None
    target_rmse: float | None
    test_fraction: float | None
    test_rows: int | None
    validation_fraction: float
    split: Literal["time", "random"]
    sequence: bool
    gain_signs: Mapping[str, Literal[-1, 1]]
    refit: bool | None


class Tuning(TypedDict, total=False):
    tag_map: Mapping[str, Mapping[str, Any]]
    gain: float | None
    bias_limit: float | None
    hold_seconds: float | None
    stale_seconds: float | None
    lab_interval_seconds: float | None
    retention_days: float | None
