import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import softsense
from softsense.errors import Invalid

pytestmark = pytest.mark.xdist_group("embedded")


@pytest.fixture
def load(exports, tmp_path):
    def load(kind):
        (tmp_path / "model.json").write_bytes(exports[kind])
        return softsense.load(tmp_path / "model.json")

    return load


@pytest.mark.stack("embedded")
def test_a_loaded_model_answers_as_the_service_does(api, trained, load):
    for kind, (summary, _, page) in trained.items():
        model, served = load(kind), api.predict(summary, **page)
        assert model.summary.verdict.grade == summary["verdict"]["grade"]
        for rows in (page["rows"], pl.DataFrame(page["rows"]), pd.DataFrame(page["rows"])):
            assert model.predict(rows, page["times"]) == served
        assert model.predict(page["rows"][0]) == api.predict(summary, page["rows"][:1])


def test_times_come_in_any_usual_form_and_show_a_gap(trained, load):
    model, rows = load("delays"), trained["delays"][2]["rows"][:40]
    times = np.datetime64("2026-03-01", "ns") + np.r_[:20, 100:120].astype("m8[m]")
    expected = model.predict(rows, list(map(str, times.astype("M8[s]"))))
    assert [p["status"] == "bad" for p in expected] == ([True] * 7 + [False] * 13) * 2
    for form in (times, pl.Series(times), pd.Series(times)):
        assert model.predict(rows, form) == expected
    assert model.predict(pd.DataFrame(rows, index=times)) == expected
    for frame in (pd.DataFrame(rows).assign(when=times), pl.DataFrame(rows).with_columns(when=times)):
        assert model.predict(frame) == model.predict(frame, "when") == expected


def test_bad_input_is_refused_with_its_cause(load, tmp_path):
    model, row = load("delays"), {"steam": 150, "feed": 90}
    for arguments, cause in [
        (([{"steam": 150}],), "'feed'"),
        (([[150, 90]],), "rows.0"),
        (([row], []), "1 rows but 0 times"),
        (([row], [pd.NaT]), "times.0"),
        (([row], ["noon"]), "times.0"),
    ]:
        with pytest.raises(Invalid, match=cause):
            model.predict(*arguments)
    (tmp_path / "other.json").write_text("{}")
    with pytest.raises(Invalid, match="not an exported model"):
        softsense.load(tmp_path / "other.json")


def test_neither_the_package_nor_the_server_loads_what_it_may_never_need():
    code = (
        "import sys, softsense; assert 'numpy' not in sys.modules;"
        "import softsense.api; assert not {'onnx', 'scipy.stats'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
