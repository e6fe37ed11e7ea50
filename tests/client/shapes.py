"""Writes the client's types from the server's schemas: `python -m tests.client.shapes`.

Importing the schemas themselves would load the whole server, and cost every command a second or two.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from pydantic import TypeAdapter

from softsense.services.comparisons import Comparison, ComparisonSummary
from softsense.services.datasets import Dataset
from softsense.services.job_request import JobRequest, TrainingRequest
from softsense.services.methods import MethodSummary
from softsense.services.predictions import Answer
from softsense.services.reports import ModelSummary, Report
from softsense.services.sensors.changes import Change
from softsense.services.sensors.lab_files import LabFileAnswer
from softsense.services.sensors.labs import Lab, LabAnswer
from softsense.services.sensors.options import SensorOptions
from softsense.services.sensors.views import SensorAnswer, SensorDetail, SensorSummary
from softsense.tables import ReadOptions
from tests.harness import ROOT

PATH = ROOT / "app" / "softsense" / "client" / "shapes.py"
RESULTS = (
    *(Dataset, JobRequest, Comparison, ComparisonSummary, MethodSummary, ModelSummary, Report, Answer),
    *(SensorSummary, SensorDetail, SensorAnswer, Lab, LabAnswer, LabFileAnswer, Change),
)
# Keyword arguments, each without the fields that the client's methods take by position.
KEYWORDS = {
    "Reading": (ReadOptions, ()),
    "Training": (TrainingRequest, ("dataset_id", "lab_dataset_id", "target")),
    "Tuning": (SensorOptions, ()),
}
PLAIN = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
HEAD = '''"""The API's answers and keyword arguments as types. /docs on a server describes each field.

Generated from the server's schemas. Do not edit: run `python -m tests.client.shapes`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypedDict
'''


def source():
    adapters = [(kind, "serialization", TypeAdapter(kind)) for kind in RESULTS]
    named = TypeAdapter.json_schemas(adapters)[1]["$defs"]
    parts = [HEAD]
    for name, schema in named.items():
        if "properties" in schema:
            parts.append(f"@dataclass(frozen=True, kw_only=True)\nclass {_name(name)}:")
            for field, inner in schema["properties"].items():
                default = " = None" if inner.get("default", 0) is None else ""
                parts.append(f"    {field}: {_annotation(inner, named, given=False)}{default}")
    for name, (model, positional) in KEYWORDS.items():
        schema = model.model_json_schema()
        parts.append(f"class {name}(TypedDict, total=False):")
        for field, inner in schema["properties"].items():
            if field not in positional:
                parts.append(f"    {field}: {_annotation(inner, schema.get('$defs'), given=True)}")
    ruff = [Path(sys.executable).with_name("ruff"), "format", "--stdin-filename", PATH]
    return subprocess.run(ruff, input="\n".join(parts), capture_output=True, text=True, check=True).stdout


def _name(key):
    """Where two classes share a name, pydantic's key has their modules too."""
    return "".join(word[0].upper() + word[1:] for word in re.split("__", key)[-2:])


def _annotation(schema, named, given):
    """What a user gives may be any sequence or mapping."""

    def of(inner):
        return _annotation(inner, named, given)

    match schema:
        case {"$ref": path}:
            key = path.rpartition("/")[2]
            return of(named[key]) if given or "properties" not in named[key] else _name(key)
        case {"anyOf": choices}:
            return " | ".join(map(of, choices))
        case {"enum": values} if len(values) <= 10:
            return f"Literal{json.dumps(values)}"
        case {"format": "date-time"}:
            return "datetime"
        case {"type": "array"}:
            return f"{'Sequence' if given else 'list'}[{of(schema.get('items'))}]"
        case {"type": "object"}:
            return f"{'Mapping' if given else 'dict'}[str, {of(schema.get('additionalProperties'))}]"
        case {"type": plain}:
            return PLAIN[plain]
    return "Any"


if __name__ == "__main__":
    PATH.write_text(source())
