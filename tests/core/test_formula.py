import json
import os
import random

import numpy as np
import pytest

from softsense.core.errors import Untrainable
from softsense.core.formula import Formula, parse

TAGS = {"feed": 8.0, "reflux": 2.0, "FIC101.PV": 3.0, "TI-7 (top)^": 5.0, "温度": 7.0, "True": 4.0}
# For a longer search, raise it.
CASES = int(os.environ.get("FUZZ_CASES", 3_000))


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
        ("feed * True", 32),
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
        "feed#2 - feed#1",
        "[fe] [ed]",
        "r[feed]",
        "feed''",
        "feed - 10_101",
        "feed - 0B1",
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


def test_any_text_is_refused_or_read_with_every_name_in_it():
    names = {"a": "a", "b.c": "b.c", "é": "é", "True": "True", "`d e`": "d e", "[f#]": "f#", "'g\\'": "g\\"}
    signs = [" + ", " - ", " * ", " / ", " ^ ", " > ", " == ", " and ", " or ", ", "]
    noise = [
        *"()#'\"\\`[]\n\r\t\f\0.,:=%~_",
        " not ",
        " if ",
        " max(",
        " log(",
        " 2 ",
        " 1e999 ",
        " 3j ",
        "\ud800",
    ]
    rng, accepted = random.Random(0), 0

    def resolve(name):
        if name not in names.values():
            raise Untrainable(name)
        return name

    for _ in range(CASES):
        written = rng.choices(list(names), k=rng.randint(1, 4))
        words = [word for name in written for word in (f" {name} ", rng.choice([*signs, ""]))][:-1]
        for word in rng.choices(noise, k=rng.randrange(4)):
            words.insert(rng.randint(0, len(words)), word)
        text = "".join(words)
        try:
            formula = parse(text, resolve, condition=rng.random() < 0.3)
        except Untrainable:
            continue
        accepted += 1
        assert formula.tags == list(dict.fromkeys(map(names.get, written))), text
        assert formula.evaluate({name: np.array([-1.0, 0.0, np.nan]) for name in formula.tags}).shape == (3,)
    assert accepted > CASES / 30
