"""Damaging an export at random, and using whatever an import lets through."""

import copy
import json

import numpy as np
import orjson

from softsense.core import model_file
from softsense.errors import Invalid
from softsense.onnx_export import to_onnx
from softsense.services import exchange, predictions
from tests.export.made_up import run_onnx

ODD = [
    *(
        None,
        True,
        0,
        -1,
        1,
        2,
        3.5,
        1000,
        10**9,
        2**63 - 1,
        10**30,
        10**400,
        1e308,
        -1e308,
        5e-324,
        np.nan,
        np.inf,
    ),
    *("", "1", "feed", "a\0", "less", "negative", "logistic", "9999-12-31T23:59:59-23:00"),
    *([], [[]], [1.0], [[1.0]], [[[1.0]]], {}, {"a": 1}, ["power", 2, -1], ["negative", ["less", "feed", 1]]),
]


def mutate(data, rng):
    """Changes one place, in the model more often than elsewhere."""
    parent, key = data, rng.choice(["model", "model", "model", "summary", "report"])
    while isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.88:
        parent = parent[key]
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    own, action = parent[key], rng.random()
    if action < 0.1:
        del parent[key]
    elif action < 0.2 and isinstance(own, list):
        parent[key] = rng.choice([own[1:], own + own[:1], own[::-1], [own]])
    else:
        parent[key] = copy.deepcopy(rng.choice(ODD))


def survives(export, page, rng):
    """Whether a mutant is let in. If so, it must do all that a model does, and give only whole predictions."""
    data = orjson.loads(export)
    mutate(data, rng)
    try:
        file = exchange.read(json.dumps(data).encode())
    except Invalid:
        return False
    stored = orjson.dumps([file.summary.model_dump(mode="json"), model_file.dump(file.model)])
    type(file.summary).model_validate(orjson.loads(stored)[0])
    model = model_file.load(orjson.loads(stored)[1])
    exchange.read(exchange.write(model, file.summary, file.report.model_dump(mode="json")))
    rows, times = page["rows"][:40], np.arange(40) * 60_000_000
    with np.errstate(all="ignore"):
        answers = predictions.predict(model, rows, times)
        predictions.explain(model, rows, times)
    assert len(answers) == len(rows)
    for answer in answers:
        assert (
            answer["status"] == "bad"
            or np.isfinite([answer["lower"], answer["value"], answer["upper"]]).all()
        )
    run_onnx(to_onnx(model, "weak"), np.ones((model.features.depth, len(model.inputs))))
    return True
