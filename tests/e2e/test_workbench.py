"""The workbench in a real browser, whose own time zone is neither the plant's nor UTC."""

import json
import re
import subprocess
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from playwright.sync_api import expect

from softsense.core.simulator import minute_data
from softsense.db import tables
from softsense.services import keys
from softsense.tables import write_csv
from tests.harness import ROOT, Service, plant_csv, program, wait_for
from tests.harness.api import answer
from tests.harness.browser import chromium, drag
from tests.harness.sensors import ago, minutes

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("workbench")]

ZONE = "America/Chicago"
MARKUP = "<img src=x onerror=alert('x')><b>%{y}&amp;"
AXE = ROOT / "node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
  .filter((rule) => ["serious", "critical"].includes(rule.impact))
  .map((rule) => `${rule.id}: ${rule.nodes[0].html}`)"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def plant(browser, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("workbench"), timezone=ZONE) as service:
        yield service


@pytest.fixture
def page(browser, plant):
    """Fails the test on a console error, a script's dialog, or a request to another origin."""
    for sensor in plant.api.items("/sensors"):
        plant.api.delete(f"/sensors/{sensor['name']}")
    with browser.new_context(base_url=plant.url, timezone_id="Asia/Tokyo") as context:
        page, urls = context.new_page(), []
        page.faults = []
        page.on("console", lambda line: line.type == "error" and page.faults.append(line.text))
        page.on("pageerror", lambda error: page.faults.append(error.stack))
        page.on("dialog", lambda dialog: page.faults.append(dialog.message))
        page.on("request", lambda request: urls.append(request.url))
        yield page
    assert page.faults == []
    assert [url for url in urls if not url.startswith((f"{plant.url}/", "data:", "file:"))] == []


def forgive_failed_requests(page):
    page.faults[:] = [fault for fault in page.faults if not fault.startswith("Failed to load resource")]


def press(page, name):
    """The open dialog's button, if there is one."""
    scope = dialog if (dialog := page.locator("dialog[open]")).count() else page
    scope.get_by_role("button", name=name, exact=True).click()


def confirm(page, name):
    expect(page.locator("dialog")).to_be_visible()
    press(page, name)
    expect(page.locator("dialog")).to_have_count(0)


def choose_file(page, label, name, data):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def arrive(page, title):
    """Wait for a view and its plots, and have axe-core look it over."""
    expect(page.locator("h1")).to_have_text(title)
    expect(page.locator(".plot:empty")).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    assert page.evaluate(SERIOUS) == []
    assert page.locator("main img").count() == 0


def deploy_plain_sensor(api, name):
    answer(api.put(f"/sensors/{name}", json={"model_id": api.model["id"]}))
    return answer(api.post(f"/sensors/{name}/readings", json={"rows": api.rows(limit=1)}))["predictions"][0]


@pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed; `make lint` installs it")
def test_the_whole_job_from_two_files_to_a_rollback(page, plant):
    api, (tags, labs) = plant.api, minute_data(20, drift=0)
    columns = {MARKUP if name == "bottom_temp" else name: values for name, values in tags.columns.items()}
    page.goto("/")
    arrive(page, "No sensors yet")
    expect(page.locator("#zone")).to_have_text(f"Times in {ZONE}")

    choose_file(page, "Upload plant data", "tags.csv", write_csv(columns, tags.times))
    arrive(page, "tags")
    expect(page.locator(".heading p")).to_contain_text("2024-12-31 18:00 to 2025-01-20 17:59")
    expect(page.locator(".plot")).to_contain_text(MARKUP)
    page.locator(".plot .nsewdrag").nth(2).hover()
    expect(page.locator(".hoverlayer .hovertext")).to_have_count(1)
    with page.expect_response(re.compile(r"/trend\?.*start=2025-01-0")):
        drag(page, 0.1, 0.3)
    expect(page.locator(".plot")).to_have_attribute("aria-busy", "false")
    press(page, "Drag to leave out")
    drag(page, 0.4, 0.6)
    left_out = page.locator(".chip").inner_text()

    page.get_by_role("link", name="Train on this").click()
    choose_file(page, "Upload a lab file", "labs.csv", write_csv(labs.columns, labs.times))
    expect(page.get_by_label("Target", exact=True)).to_have_value("rvp")
    page.get_by_text("More settings").click()
    arrive(page, "Train a model")
    press(page, "Train")
    arrive(page, "Model of rvp")
    first = api.read(f"/models/{page.url.rpartition('/')[2]}")
    [period] = api.read(f"/jobs/{first['job_id']}")["request"]["exclude"]
    assert left_out.startswith(f"{datetime.fromisoformat(period['start']).astimezone(ZoneInfo(ZONE)):%F %R}")
    expect(page.locator(".verdict .badge")).to_have_text(first["verdict"]["grade"].capitalize())
    expect(page.locator(".verdict")).to_contain_text(first["verdict"]["reasons"][0])
    expect(page.locator(".curves")).to_contain_text(MARKUP)
    before = page.locator(".answer .value").inner_text()
    page.get_by_role("slider", name=MARKUP).press("End")
    expect(page.locator(".answer .value")).not_to_have_text(before)
    assert float(page.locator(".answer .value").inner_text()) < float(before)

    with page.expect_download() as saved:
        press(page, "Approval report")
    check_report(page.context.browser, saved.value.path().read_text(), first)

    press(page, "Deploy")
    confirm(page, "Deploy")
    expect(page.locator(".faceplate")).to_contain_text("No readings")
    rows = [{name: values[row] for name, values in columns.items()} for row in range(-600, 0)]
    answer(api.post("/sensors/rvp/readings", json={"rows": rows, "times": minutes(len(rows))}))
    sampled = datetime.now(UTC).replace(second=0, microsecond=0) - timedelta(minutes=30)
    [served] = api.read("/sensors/rvp/history", start=sampled, end=sampled + timedelta(seconds=59))[
        "predictions"
    ]
    page.get_by_label("Sampled at").fill(f"{sampled.astimezone(ZoneInfo(ZONE)):%FT%R}")
    page.get_by_label("Result", exact=True).fill(f"{served['value']:.1f}")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Accepted. The bias is now")).to_be_visible()
    page.get_by_role("button", name="Correct lab").click()
    page.locator("dialog").get_by_label("Result").fill("12.5")
    confirm(page, "Correct")
    [lab] = api.read("/sensors/rvp/history")["labs"]
    assert (datetime.fromisoformat(lab["sampled_at"]), lab["value"]) == (sampled, 12.5)
    expect(page.get_by_role("group", name="Labs")).to_contain_text("Held back")
    arrive(page, "rvp")
    press(page, "Send a reading")
    program("curl")
    sent = subprocess.run(
        page.locator("pre").inner_text(), shell=True, capture_output=True, env={"no_proxy": "*"}
    )
    assert json.loads(sent.stdout)["model_id"] == first["id"]

    request = api.read(f"/jobs/{first['job_id']}")["request"]
    page.goto(f"/#/compare?dataset={request['dataset_id']}&labs={request['lab_dataset_id']}")
    page.get_by_label("gdr").uncheck()
    page.get_by_label("bfgs").check()
    press(page, "Compare")
    results = page.get_by_role("group", name="Models on the same test rows")
    expect(results.get_by_role("link")).to_have_count(2)
    arrive(page, "Methods on rvp")
    results.get_by_role("link").first.click()
    press(page, "Deploy")
    confirm(page, "Deploy")
    expect(page.locator(".heading p")).to_contain_text("version 2")
    press(page, "Roll back")
    confirm(page, "Roll back")
    expect(page.locator(".heading p")).to_contain_text("version 1")
    assert api.read("/sensors/rvp")["model_id"] == first["id"]

    for view in ("Sensors", "Datasets", "Jobs", "Models"):
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        arrive(page, view)


def check_report(browser, html, model):
    assert "<script" not in html
    with browser.new_context(offline=True) as context:
        report = context.new_page()
        report.set_content(html)
        expect(report.locator(".verdict")).to_contain_text(model["verdict"]["reasons"][0])
        expect(report.get_by_role("group", name="Gains and delays")).to_contain_text(MARKUP)
        images = report.evaluate("[...document.images].map((image) => [image.src, image.naturalWidth])")
        assert len(images) > 3
        assert all(source.startswith("data:image/svg+xml") and width for source, width in images)
        drawings = [ElementTree.fromstring(unquote(source.partition(",")[2])) for source, _ in images]
        assert MARKUP in [text for drawing in drawings for text in drawing.itertext()]


def test_a_value_is_withheld_while_the_server_is_lost_and_once_it_is_stale(page, plant):
    served = deploy_plain_sensor(plant.api, "plain")
    page.clock.install()
    value, status = page.locator(".value"), page.locator(".badge").first
    # One view loses the network. The other's requests are never answered, and its clock jumps as after sleep.
    for view, fault, pause in (
        ("/#/sensors/plain", lambda route: route.abort(), 3_000),
        ("/#/sensors", lambda route: None, 60_000),
    ):
        page.goto(view)
        expect(status).to_have_text("Good")
        assert float(value.inner_text()) == pytest.approx(served["value"], abs=0.06)
        page.route("**/api/**", fault)
        page.clock.fast_forward(pause)
        expect(status).to_have_text("No connection")
        assert not re.search(r"\d", value.inner_text())
        page.unroute_all(behavior="ignoreErrors")
    answer(plant.api.patch("/sensors/plain", json={"stale_seconds": 1}))
    page.clock.fast_forward(10_000)
    expect(status).to_have_text("Stale")
    assert not re.search(r"\d", value.inner_text())
    forgive_failed_requests(page)


def test_a_sensor_is_kept_up_from_its_view(page, plant):
    def sensor():
        return plant.api.read("/sensors/kept")

    deploy_plain_sensor(plant.api, "kept")
    page.goto("/#/sensors/kept")
    press(page, "Set")
    page.locator("dialog").get_by_label("Bias").fill("1e6")
    press(page, "Set")
    expect(page.get_by_role("alert")).to_contain_text("Raise bias_limit first")
    page.locator("dialog").get_by_label("Bias").fill("0.5")
    confirm(page, "Set")
    press(page, "Freeze")
    confirm(page, "Freeze")
    press(page, "Settings")
    page.locator("dialog").get_by_label("Gain").fill("0.25")
    confirm(page, "Save")
    assert [sensor()[key] for key in ("bias", "bias_frozen", "gain")] == [0.5, True, 0.25]

    page.get_by_text("Enter a file of labs").click()
    choose_file(
        page, "Upload lab results", "labs.csv", f"time,rvp\n{ago(hours=9)},51\n{ago(hours=1)},57\n".encode()
    )
    page.get_by_role("button", name="Retract lab").first.click()
    confirm(page, "Retract")
    assert [lab["value"] for lab in plant.api.read("/sensors/kept/history")["labs"]] == [51]

    rival = plant.api.train(seed=1)
    page.goto(f"/#/models/{rival['id']}")
    press(page, "Deploy")
    page.get_by_label("Sensor name").fill("kept")
    page.get_by_label("This sensor exists").select_option("/challenger")
    confirm(page, "Deploy")
    press(page, "Promote")
    assert sensor()["challenger_id"] == rival["id"]
    confirm(page, "Promote")
    assert sensor()["model_id"] == rival["id"]
    forgive_failed_requests(page)


def test_times_are_those_of_the_plants_clocks_all_year(page):
    script = """async ([zone, instants]) => {
      const time = await import("/static/lib/time.js");
      time.setZone(zone);
      return instants.map((seconds) => time.wall(1000 * seconds));
    }"""
    start = datetime(2025, 1, 1, tzinfo=UTC).timestamp()
    seconds = (start + np.random.default_rng(0).integers(365 * 86400, size=2000)).tolist()
    page.goto("/")
    page.locator("h1").wait_for()
    for zone in ("UTC", ZONE, "Asia/Kolkata", "Australia/Lord_Howe"):
        expected = [f"{datetime.fromtimestamp(each, ZoneInfo(zone)):%FT%T}" for each in seconds]
        assert page.evaluate(script, [zone, seconds]) == expected


@pytest.fixture
def secrets(plant, page):
    """A key for each role. Afterwards the service is open again, for the other tests."""
    made = {role: keys.create(plant.db, role, role) for role in ("admin", "plant", "viewer")}
    wait_for(lambda: plant.api.get("/info").status_code == 401, "the service closing")
    yield made
    with plant.db.write() as connection:
        connection.execute(tables.keys.delete())
    wait_for(lambda: plant.api.get("/info").is_success, "the service opening")


def test_a_key_is_asked_for_and_then_sent_with_every_request(page, secrets):
    def sign_in(key):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")

    page.goto("/#/datasets")
    sign_in("wrong")
    expect(page.get_by_role("alert")).to_contain_text("The key is unknown")
    sign_in(secrets["plant"])
    expect(page.get_by_role("alert")).to_contain_text("takes an admin or a viewer key")
    sign_in(secrets["admin"])
    choose_file(page, "Upload plant data", "plant.csv", plant_csv())
    expect(page.locator("h1")).to_have_text("plant")
    press(page, "Sign out")
    sign_in(secrets["viewer"])
    with page.expect_download() as saved:
        press(page, "Download")
    assert saved.value.path().read_bytes() == plant_csv()
    press(page, "Delete")
    press(page, "Delete")
    expect(page.get_by_role("alert")).to_contain_text("has the role viewer")
    forgive_failed_requests(page)


def test_a_reading_decision_can_be_changed_and_a_job_cancelled(page, plant):
    page.goto("/#/datasets")
    choose_file(page, "Upload plant data", "plant.csv", plant_csv(feed=[-9999, *range(99)]))
    press(page, "keep=-9999")
    expect(page.get_by_label("Keep")).to_be_focused()
    page.keyboard.type("all")
    press(page, "Read again")
    expect(page.get_by_role("group", name="Tags")).to_contain_text("9,999")

    page.goto(f"/#/jobs/{plant.api.start_long_job()['id']}")
    expect(page.locator(".scatterlayer .trace")).to_have_count(2)
    press(page, "Cancel training")
    expect(page.locator(".badge")).to_have_text("Cancelled")


def test_the_simulated_unit_leads_on_to_training(page):
    page.goto("/")
    press(page, "Use the simulated FCC unit")
    expect(page.get_by_label("Target", exact=True)).to_have_value("rvp")
    expect(page.get_by_label("Plant data").locator(":checked")).to_contain_text("Simulated FCC tags")
