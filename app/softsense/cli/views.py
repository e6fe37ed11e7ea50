"""Results as a person reads them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from softsense.cli.output import cell, facts, line, measure, table
from softsense.cli.remote import note_text

if TYPE_CHECKING:
    from softsense.client import Client
    from softsense.client.shapes import Dataset, Job, ModelSummary, Note, SensorDetail


def dataset(shown: Dataset) -> None:
    period = shown.time and f"{cell(shown.time.start)} to {cell(shown.time.end)}"
    facts(
        ("Dataset", shown.id),
        ("Name", shown.name),
        ("Rows", f"{shown.rows:,}"),
        ("Time", period),
        *_notes(shown.notes),
    )
    line()
    table(
        ["Column", "Unit", "Values", "Missing", "Min", "Mean", "Max"],
        ([c.name, c.unit, c.count, c.missing, c.min, c.mean, c.max] for c in shown.columns),
    )


def job(shown: Job) -> None:
    facts(
        ("Job", shown.id),
        ("Status", f"running, {shown.progress:.0%}" if shown.status == "running" else shown.status),
        ("Error", shown.error),
        ("Target", shown.target),
        ("Method", shown.method),
        ("Dataset", shown.dataset_id),
        ("Labs", shown.request.lab_dataset_id),
        ("Created", shown.created_at),
        ("Finished", shown.finished_at),
        ("Stopped by", shown.stop_reason),
        ("Model", shown.model_id),
        *_notes(shown.notes),
    )


def model(shown: ModelSummary) -> None:
    verdict, test = shown.verdict, shown.metrics.test
    facts(
        ("Verdict", verdict.grade.replace("_", " ")),
        *(("Because", reason) for reason in verdict.reasons),
        ("Model", shown.id),
        ("Target", shown.target),
        ("Method", shown.method if shown.kind == shown.method else f"{shown.method} ({shown.kind})"),
        ("Test RMSE", f"{measure(test.rmse, shown.unit)}, on {test.rows:,} rows" if test.rows else None),
        (
            "With labs",
            shown.replay and f"{measure(shown.replay.rmse_with_feedback, shown.unit)}, if they set a bias",
        ),
        ("Test R2", test.r2),
        *_notes(shown.notes),
    )
    line()
    timed = shown.sample_seconds is not None
    header = ["Input", "Unit", "Share, %", "Gain", "Min", "Max"]
    header += [f"{span}, {'min' if timed else 'rows'}" for span in ("Delay", "Lag")]
    rows = [
        [tag.name, tag.unit, round(100 * tag.importance), tag.gain, tag.min, tag.max]
        + [span * (shown.sample_seconds or 60) / 60 for span in (tag.delay_rows, tag.lag_rows)]
        for tag in sorted(shown.inputs, key=lambda tag: -tag.importance)
    ]
    width = len(header) if shown.history_rows else -2
    table(header[:width], (row[:width] for row in rows))


def methods(client: Client, jobs: Sequence[Job]) -> None:
    """Jobs on the same rows, side by side."""
    rows: list[list[object]] = []
    for each in jobs:
        if each.model_id is None:
            rows.append([each.method, each.status, None, None, None, None, None])
            continue
        made, history = client.models.get(each.model_id), client.jobs.history(each)
        errors = made.metrics.train.rmse, made.metrics.test.rmse
        effort = history.iteration[-1], round(history.seconds[-1], 3)
        rows.append([each.method, made.verdict.grade, *errors, *effort, made.id])
    table(["Method", "Verdict", "Train RMSE", "Test RMSE", "Steps", "Seconds", "Model"], rows)


def sensor(shown: SensorDetail) -> None:
    latest, unit = shown.latest, shown.unit
    estimate = "no readings yet" if latest is None else measure(latest.value, unit)
    if latest and latest.value is not None:
        estimate += f" (95%: {cell(latest.lower)} to {cell(latest.upper)})"
    facts(
        ("Sensor", f"{shown.name}, version {shown.version}"),
        ("Target", shown.target),
        ("Estimate", estimate),
        ("Status", latest and latest.status),
        *(("Because", reason.message) for reason in (latest.reasons if latest else [])),
        ("Last reading", latest and latest.time),
        ("Last lab", shown.last_lab_at),
        ("Bias", measure(shown.bias, unit) + ", frozen" * shown.bias_frozen),
        ("Health", shown.health.state),
        *(("Because", symptom.message) for symptom in shown.health.reasons),
        ("Model", shown.model_id),
        ("Challenger", shown.challenger_id),
        ("Inputs", ", ".join(shown.inputs)),
    )


def _notes(notes: Sequence[Note]) -> list[tuple[str, str]]:
    return [("Note", note_text(note)) for note in notes]
