"""The JSON file in which a model travels between installations. Reading it trusts nothing."""

import codecs
from dataclasses import dataclass
from typing import Any

import orjson
from pydantic import ValidationError
from pydantic_core import from_json

from softsense.core import model_file, soundness
from softsense.core.model import Model
from softsense.core.series import SECOND
from softsense.errors import Invalid, TooLarge
from softsense.services import strict
from softsense.services.reports import ModelSummary, Report

FORMAT = "softsense-model"
PARTS = {"summary": ModelSummary, "model": Model, "report": Report}
# Counting marks turns away a flood of values before any memory is spent on it. A model of 10,000 inputs has less.
MAX_MARKS = {b",": 3_000_000, b'"': 1_500_000, b"[": 300_000, b"{": 300_000}


@dataclass(frozen=True)
class ModelFile:
    model: Model
    summary: ModelSummary
    report: Report


def write(model: Model, summary: ModelSummary, report: dict[str, Any]) -> bytes:
    parts = {"summary": summary.model_dump(mode="json"), "model": model_file.dump(model), "report": report}
    return orjson.dumps({"format": FORMAT} | parts)


def read(text: bytes) -> ModelFile:
    data = _parse(text)
    if not isinstance(data, dict) or data.pop("format", None) != FORMAT:
        raise Invalid(
            f'This is not an exported model: `format` should be "{FORMAT}". '
            "GET /api/v1/models/{id}/export gives such a file."
        )
    for name in sorted(data.keys() - PARTS):
        raise _refusal(f"{name[:80]}: Unknown field.")
    if isinstance(data.get("model"), dict) and data["model"].pop("version", None) != model_file.VERSION:
        raise _refusal(f"model.version: This release reads version {model_file.VERSION}.")
    file = ModelFile(**{name: _part(name, data.get(name)) for name in PARTS})
    _check_agreement(file.summary, file.model)
    return file


def _parse(text: bytes) -> Any:
    for mark, limit in MAX_MARKS.items():
        if text.count(mark) > limit:
            raise TooLarge(
                f"The file is larger than any model: it has `{mark.decode()}` over {limit:,} times."
            )
    try:
        return from_json(text.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise _refusal(f"It cannot be read as JSON: {error}.") from None


def _part(name: str, data: Any) -> Any:
    kind: Any = PARTS[name]
    try:
        checked = strict.check(kind, data)
        if kind is not Model:
            return kind.model_validate(checked)
        model = model_file.load(checked | {"version": model_file.VERSION})
        soundness.check(model)
    except ValidationError as error:
        raise _refusal(strict.first_fault(error, name)) from None
    except soundness.Unsound as error:
        raise _refusal(f"{name}.{error}") from None
    return model


def _check_agreement(summary: ModelSummary, model: Model) -> None:
    """Callers wire their tags by the summary, and the model answers them."""
    features = model.features
    told = summary.model_dump() | {
        "inputs": [(tag.name, tag.unit, tag.min, tag.max) for tag in summary.inputs]
    }
    facts = {
        "target": model.target.name,
        "unit": model.target.unit,
        "inputs": [(tag.name, tag.unit, tag.low, tag.high) for tag in model.inputs],
        "formulas": {name: formula.text for name, formula in features.formulas.items()},
        "filters": [condition.text for condition in features.filters],
        "history_rows": features.history_rows,
        "sample_seconds": features.step / SECOND if features.timed else None,
    }
    for field, fact in facts.items():
        if told[field] != fact:
            raise _refusal(f"summary.{field}: It does not agree with the model.")


def _refusal(fault: str) -> Invalid:
    return Invalid(f"The model file is refused. {fault} Export the model again, and leave the file as it is.")
