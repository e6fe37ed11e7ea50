"""The commands that talk to a server."""

import csv
import io
import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

import softsense
from softsense.cli import main
from softsense.text import printable
from tests.harness import SOFTSENSE, Process, free_port, plant_csv, run
from tests.harness.processes import environment

pytestmark = pytest.mark.stack("embedded")

QUICK = ("--target", "rvp", "--method", "marquardt")
ENDLESS = ("--target", "rvp", "--hidden", 100, "--hidden", 100, "--published", "--max-iterations", 10**9)


@pytest.fixture
def cli(service, tmp_path, monkeypatch, capfd):
    """Runs a command in this process, and gives its output. `cli.errors` then has its standard error."""
    monkeypatch.setenv("SOFTSENSE_URL", service.url)
    monkeypatch.delenv("SOFTSENSE_API_KEY", raising=False)
    monkeypatch.chdir(tmp_path)
    Path("plant.csv").write_bytes(plant_csv())

    def command(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["softsense", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        output, command.errors = capfd.readouterr()
        assert ended.value.code == code, command.errors
        return output

    before = signal.getsignal(signal.SIGTERM)
    yield command
    signal.signal(signal.SIGTERM, before)


def test_train_prints_the_verdict_first_or_the_model_as_the_api_gives_it(cli, api):
    assert cli("train", "plant.csv", *QUICK).split()[:2] == ["Verdict:", "usable"]
    model = json.loads(cli("train", api.dataset["id"], *QUICK, "--json"))
    assert model == api.read(f"/models/{model['id']}")
    assert model["dataset_id"] == api.dataset["id"]


def test_flags_reach_the_job_and_the_time_zone_reaches_the_labs_and_the_periods(cli, api):
    frame = pd.read_csv("plant.csv").assign(
        time=lambda f: pd.date_range("2025-01-01", periods=len(f), freq="8h")
    )
    frame.drop(columns="rvp").to_csv("tags.csv", index=False, sep=";", decimal=",")
    frame[["time", "rvp"]].to_csv("labs.csv", index=False)
    flags = {
        "--labs": "labs.csv",
        "--timezone": "Asia/Tokyo",
        "--decimal": ",",
        "--read": "keep=all",
        "--labs-read": "missing=0",
        "--exclude": "2025-01-02/2025-01-03T00:00Z",
        "--formula": "ratio=pressure / feed",
        "--filter": "feed >= 1",
        "--option": "max_damping=1e6",
        "--set": "refit=true",
    }
    model = json.loads(
        cli("train", "tags.csv", *QUICK, "--json", *(word for pair in flags.items() for word in pair))
    )
    request = api.read(f"/jobs/{model['job_id']}")["request"]
    assert request["exclude"] == [{"start": "2025-01-02T00:00:00+09:00", "end": "2025-01-03T00:00:00Z"}]
    assert (request["formulas"], request["filters"]) == (
        {"ratio": "pressure / feed"},
        ["feed >= 1"],
    )
    assert (request["options"], request["refit"]) == ({"max_damping": 1e6}, True)
    tags, labs = (api.read(f"/datasets/{request[key]}") for key in ("dataset_id", "lab_dataset_id"))
    assert tags["time"] == labs["time"]
    assert (tags["options"]["keep"], labs["options"]["missing"]) == (["all"], ["0"])


def test_predict_takes_a_workbook_says_how_it_was_read_and_leaves_no_dataset(cli, api):
    rows = api.rows()[:30]
    rows[1]["feed"] = "Bad Input"
    pd.DataFrame(rows).to_excel("new.xlsx", index=False)
    expected, before = api.predict(api.model, rows), api.items("/datasets")
    lines = list(csv.DictReader(io.StringIO(cli("predict", api.model["id"], "new.xlsx"))))
    assert "Bad Input" in cli.errors
    assert list(lines[0]) == list(expected[0])
    assert [line["status"] for line in lines] == [p["status"] for p in expected]
    assert (float(lines[0]["value"]), lines[1]["value"]) == (pytest.approx(expected[0]["value"]), "")

    pd.DataFrame(rows).to_csv("new.csv", index=False)
    values = [p["value"] for p in json.loads(cli("predict", api.model["id"], "new.csv", "--json"))]
    assert values == pytest.approx([p["value"] for p in expected])
    pd.DataFrame(rows).drop(columns="pressure").to_csv("less.csv", index=False)
    assert cli("predict", api.model["id"], "less.csv", code=1) == ""
    assert "pressure" in cli.errors
    assert api.items("/datasets") == before


def test_a_dash_reads_standard_input(cli, api, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(plant_csv())))
    assert cli("predict", api.model["id"], "-") == cli("predict", api.model["id"], "plant.csv")


def test_everything_is_listed_shown_and_exported(cli, api):
    table = cli(
        "compare", "plant.csv", "--target", "rvp", "--method", "marquardt,bfgs", "--max-iterations", 9
    )
    first, second = (row["Model"] for row in csv.DictReader(io.StringIO(table), delimiter="\t"))
    model = api.read(f"/models/{first}")
    assert "version 1" in cli("deploy", first, "cli-rvp", "--set", "gain=0.2")
    assert second in cli("deploy", second, "cli-rvp", "--challenger")
    ids = {"datasets": model["dataset_id"], "jobs": model["job_id"], "models": first, "sensors": "cli-rvp"}
    for kind, name in ids.items():
        assert name in [line.split("\t")[0] for line in cli(kind, "list").splitlines()]
        assert json.loads(cli(kind, "list", "--json", "--limit", 1)) == api.read(f"/{kind}", limit=1)["items"]
        assert name in cli(kind, "show", name)
        assert json.loads(cli(kind, "show", name, "--json")) == api.read(f"/{kind}/{name}")
        cli(kind, "export", name, "--out", kind)
    assert Path("datasets").read_bytes() == plant_csv()
    assert len(pd.read_csv("jobs")) == len(api.read(f"/jobs/{model['job_id']}/history")["iteration"])
    assert softsense.load("models").summary.id == first
    assert "status" in pd.read_csv("sensors")
    cli("sensors", "delete", "cli-rvp")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["train", "plant.csv", "--target", "rvq"], 1, "'rvq' is not a column"),
        (["train", "plant.csv", *QUICK, "--labs", "absent.csv"], 1, "There is no file absent.csv"),
        (["train", "absent", *QUICK], 1, "There is no file or dataset absent"),
        (["train", "plant.csv", *QUICK, "--read", "colour=red"], 1, "plant.csv: query.colour: unknown"),
        (["train", "plant.csv", *QUICK, "--set", "target=x"], 2, "--set"),
        (["train", "plant.csv", *QUICK, "--exclude", "May"], 2, "--exclude"),
        (["predict", "nothing", "plant.csv"], 1, "There is no model 'nothing'"),
    ],
)
def test_an_error_goes_to_standard_error_and_leaves_nothing_behind(cli, api, arguments, code, words):
    before = api.items("/datasets")
    assert cli(*arguments, code=code) == ""
    assert words in cli.errors
    assert api.items("/datasets") == before


def test_without_a_server_it_says_how_to_start_one(tmp_path):
    url = f"http://127.0.0.1:{free_port()}"
    result = run(SOFTSENSE, "models", "list", cwd=tmp_path, env={"SOFTSENSE_URL": url})
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert url in line
    assert "`softsense serve`" in line


@pytest.mark.parametrize(("command", "methods"), [("train", "gdr"), ("compare", "gdr,momentum,adaptive")])
def test_ctrl_c_cancels_the_work(service, api, tmp_path, command, methods):
    arguments = SOFTSENSE, command, api.dataset["id"], "--method", methods, *ENDLESS
    process = Process(*arguments, cwd=tmp_path, log=tmp_path / "log", env={"SOFTSENSE_URL": service.url})
    process.wait_until(lambda: any(job["status"] == "running" for job in api.items("/jobs")), "training")
    assert (process.stop(signal.SIGINT), process.output) == (130, "Cancelled.\n")
    jobs = api.read("/jobs", limit=methods.count(",") + 1)["items"]
    assert {job["method"]: job["status"] for job in jobs} == dict.fromkeys(methods.split(","), "cancelled")


def test_a_terminal_gets_a_bar_and_a_table_in_which_names_stay_text(service, tmp_path):
    markup, escape = "[red]a[/blue]", "\x1b]0;title\x07"
    path = tmp_path / f"[bold]{escape}.csv"
    path.write_bytes(plant_csv().replace(b"feed", markup.encode()))
    ours, theirs = pty.openpty()
    env = environment({"SOFTSENSE_URL": service.url, "TERM": "xterm", "COLUMNS": 120})
    with subprocess.Popen(
        [SOFTSENSE, "train", path, *QUICK], env=env, stdin=theirs, stdout=theirs, stderr=theirs
    ):
        os.close(theirs)
        screen = b""
        with os.fdopen(ours, "rb", 0) as terminal, suppress(OSError):
            while piece := terminal.read(4096):
                screen += piece
    text = screen.decode()
    assert all(
        part in text for part in ("Training marquardt", "━", "──", markup, r"Uploading [bold]\x1b]0;title")
    )
    assert escape not in text


def test_no_character_that_a_terminal_obeys_is_printed():
    assert printable("a\x1b[2J\r\n\x9b\u202e°C 温度") == r"a\x1b[2J\r\n\x9b\u202e°C 温度"
