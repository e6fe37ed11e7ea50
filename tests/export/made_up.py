"""Random models of every form, which training would take long to reach, and a check of a model's ONNX twin."""

import numpy as np
import onnxruntime

from softsense.core import formula
from softsense.core.estimator import Estimator
from softsense.core.features import Feature, FeatureSet
from softsense.core.kernel import Kernel
from softsense.core.model import Model
from softsense.core.network import Network
from softsense.core.novelty import Novelty
from softsense.core.regressor import Ensemble, Regressor
from softsense.core.scaling import Scale
from softsense.core.series import SECOND
from softsense.core.tag import Tag

FORMULAS = [
    "a / b - c",
    "log(a) + log10(b) * sqrt(c)",
    "exp(-a) + abs(+b - 2) ^ 1.5",
    "min(log(a - 0.8), b) + max(1, sqrt(c - 0.8))",
    "a ^ 2 + 2 ^ b + 1 / 3",
]
FILTERS = ["a > 0.9 or b <= 2", "0.8 < c < 9 and a != 1", "log(b - 0.8) >= -3 or d == 1", "log10(d) < 3"]


def random_model(rng):
    def some(choices, most):
        return [choices[place] for place in rng.permutation(len(choices))[: rng.integers(most + 1)]]

    def maybe(value):
        return value if rng.random() < 0.5 else None

    formulas = {f"f{n}": formula.parse(text, str) for n, text in enumerate(some(FORMULAS, 2))}
    sources = ["a", *some(["b", "c"], 2), *formulas]
    past = rng.choice(["none", "delays", "average"])
    features = FeatureSet(
        tuple(
            Feature(source, int(rng.integers(4)), int(rng.integers(3)))
            if past == "delays"
            else Feature(source)
            for source in sources * (1 + (past == "delays"))
        ),
        formulas,
        tuple(formula.parse(text, str, condition=True) for text in some(FILTERS, 2)),
        step=60 * SECOND,
        timed=True,
        average=5 if past == "average" else 1,
    )
    width = len(features.features)
    networks = [
        Network(width, hidden, str(rng.choice(["tanh", "logistic"])), str(rng.choice(["linear", "logistic"])))
        for hidden in some([(1,), (4,), (3, 2)], 2)
    ]
    regressor = Regressor(
        rng.normal(size=width + 1) / width,
        tuple(Ensemble(n, rng.normal(size=(rng.integers(1, 4), n.size))) for n in networks),
        maybe(
            Kernel(rng.random(width), rng.uniform(0.1, 9), rng.normal(size=(width, 9)), rng.normal(size=9))
        ),
    )
    estimator = Estimator(
        tuple(Scale(rng.uniform(1, 2), rng.uniform(0.5, 1) * (rng.random() < 0.9)) for _ in range(width)),
        Scale(1.0, 0.3),
        regressor,
        Novelty.learn(rng.normal(size=(width, 50))),
        maybe(1.2),
        maybe(rng.normal(size=width + 1)),
        rng.uniform(0.2, 2),
        0.1,
    )
    inputs = tuple(Tag(tag, None, 0.8, 3.0) for tag in features.tags)
    seen = tuple(
        Tag(f.source, None, *((-3.0, 6.0) if f.source in formulas else (0.8, 3.0))) for f in features.features
    )
    return Model(Tag("y", "kPa", 0.0, 2.0), inputs, features, seen, estimator, untrained=rng.random() < 0.1)


def run_onnx(data, values):
    """The outputs by name for values (rows, inputs), from the first row that has a whole window."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
    _, *depth, _ = session.get_inputs()[0].shape
    if depth:
        values = np.lib.stride_tricks.sliding_window_view(values, depth[0], axis=0).mT
    return dict(
        zip([out.name for out in session.get_outputs()], session.run(None, {"inputs": values}), strict=True)
    )


def assert_same(outputs, predictions, tolerance):
    predictions = predictions[-len(outputs["value"]) :]
    statuses = [("good", "uncertain", "bad")[code] for code in outputs["status"]]
    assert statuses == [prediction["status"] for prediction in predictions]
    for name in ("value", "lower", "upper"):
        expected = np.array([prediction[name] for prediction in predictions], float)
        np.testing.assert_allclose(outputs[name], expected, rtol=1e-12, atol=tolerance)
