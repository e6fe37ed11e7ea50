"""A model as one ONNX graph, from raw tags to a value, an interval and a status. It follows Model.predict."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from typing import get_args

import numpy as np
from onnx import TensorProto, helper

from softsense.core.model import SPIKE_SHARE, Model
from softsense.core.series import SECOND
from softsense.core.status import Status
from softsense.core.tag import Ranges, Tag
from softsense.onnx_export.estimator import estimate
from softsense.onnx_export.features import compute, evaluate, newest
from softsense.onnx_export.graph import Graph, Value

# Old enough for the runtimes that plants have.
OPSET, IR_VERSION = 17, 8
INPUT, NUMBERS = "inputs", ("value", "lower", "upper")
STATUSES = get_args(Status)


def to_onnx(model: Model, verdict: str) -> bytes:
    graph, depth = Graph(), model.features.depth
    # A stored number may be huge, and a constant made from it infinite, as it is in a prediction.
    with np.errstate(all="ignore"):
        _predict(model, Value(graph, INPUT))
    shape: list[str | int] = ["batch", *([depth] if depth > 1 else []), len(model.inputs)]
    outputs = dict.fromkeys(NUMBERS, TensorProto.DOUBLE) | {"status": TensorProto.INT64}
    proto = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "soft_sensor",
            [helper.make_tensor_value_info(INPUT, TensorProto.DOUBLE, shape)],
            [helper.make_tensor_value_info(name, kind, ["batch"]) for name, kind in outputs.items()],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="softsense",
        producer_version=version("softsense"),
    )
    facts = {
        "target": model.target.name,
        "unit": model.target.unit,
        "inputs": [tag.name for tag in model.inputs],
        "input_units": [tag.unit for tag in model.inputs],
        "sample_seconds": model.features.step / SECOND if model.features.timed else None,
        "window_rows": depth,
        "history_rows": model.features.history_rows,
        "statuses": STATUSES,
        "verdict": verdict,
    }
    helper.set_model_props(proto, {name: json.dumps(fact) for name, fact in facts.items()})
    return bytes(proto.SerializeToString())


def _predict(model: Model, tags: Value) -> None:
    places = {tag: place for place, tag in enumerate(model.features.tags)}
    present = newest(tags) if model.features.depth > 1 else tags
    features = compute(model.features, tags, places)
    numbers, novelty = estimate(model.estimator, features)

    usable = present.finite().all() & features.number().all() & numbers.take([2], -1).finite()
    for condition in model.features.filters:
        usable &= evaluate(condition.tree, present, places)
    trusted = _inside(present, model.inputs) & _inside(features, model.seen)
    trusted = trusted & (novelty <= model.estimator.novelty.limit) & np.bool_(not model.untrained)
    if model.features.depth > 1:
        ranges = Ranges(model.inputs)
        low, high = ranges.low[:, 0], ranges.high[:, 0]
        calm = tags.finite().where((tags <= low).where(low, (tags >= high).where(high, tags)), tags)
        other, _ = estimate(model.estimator, compute(model.features, calm, places))
        shift = (numbers.take([0], -1) - other.take([0], -1)).op("Abs")
        trusted &= shift.op("Greater", (other.take([2], -1) - other.take([1], -1)) * SPIKE_SHARE).op("Not")

    good, uncertain, bad = np.arange(len(STATUSES), dtype=np.int64)
    outputs = usable.where(numbers, np.nan)
    for place, name in enumerate(NUMBERS):
        outputs.op("Gather", np.int64(place), axis=1, name=name)
    usable.where(trusted.where(good, uncertain), bad).op("Gather", np.int64(0), axis=1, name="status")


def _inside(values: Value, tags: Sequence[Tag]) -> Value:
    ranges = Ranges(tags)
    inside: Value = (values >= ranges.low[:, 0]) & (values <= ranges.high[:, 0])
    return inside.all()
