import json

import numpy as np
import pytest

from softsense.core.errors import Untrainable
from softsense.core.formula import Formula, parse

TAGS = {"feed": 8.0, "reflux": 2.0, "FIC101.PV": 3.0, "TI-7 (top)^": 5.0, "温度": 7.0}


def value(text, condition=False):
    formula = parse(text, lambda name: name, condition=condition)
    stored = Formula(text, json.loads(json.dumps(formula.tree)))
    return stored.evaluate({name: np.array([number]) for name, number in TAGS.items()})[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("reflux / feed", 0.25),
        ("1 + reflux * feed^2", 129),
        ("-reflux ** 2", -4),
        ("LOG(exp(reflux)) + sqrt(abs(-feed * 2))", 6),
        ("max(feed, 10) - min(feed, 温度)", 3),
        ("FIC101.PV * `TI-7 (top)^` - [TI-7 (top)^] + 'feed'", 18),
    ],
)
def test_formulas_compute_as_written(text, expected):
    assert value(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "holds"),
    [("feed > 20", 0), ("2 <= reflux < feed", 1), ("feed > 20 or (reflux == 2 and feed != 0)", 1)],
)
def test_filters_hold_or_not(text, holds):
    assert value(text, condition=True) == holds


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').getcwd()",
        "open('x')",
        "(lambda: 1)()",
        "feed if reflux else 1",
        "feed > 1",
        "log(feed, 2)",
        "feed; reflux",
        "1e999 * feed",
        "9" * 400 + " * feed",
        "2 + 2",
        "",
        "feed\0",
        "feed\ud800",
        "-" * 400 + "feed",
        "(" * 240 + "feed" + ")" * 240,
        "feed + " * 1000 + "1",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(Untrainable):
        value(text)


def test_a_tower_of_powers_overflows_instead_of_running_for_ever():
    assert value("feed * 9^9^9^9") == np.inf


def test_a_filter_must_compare():
    with pytest.raises(Untrainable, match="not a comparison"):
        value("feed", condition=True)
