"""The workbench in Chromium, on a small dataset and two large ones: from a user's action to the painted result."""

import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.report import duration, print_table
from benchmarks.upload import YEAR, minutes
from tests.harness import Service
from tests.harness.browser import chromium, drag

RUNS = 5
DATASETS = {
    "A day of minutes, 8 tags": (1440, 8),
    "A year of minutes, 50 tags": (YEAR, 50),
    "A week, 2,000 tags": (10_080, 2000),
}
ACTIONS = ["Open, in a new browser", "Open", "Zoom", "Show all", "Add a trend", "Find a tag", "Open Train"]
PAINTED = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
DRAWN = "() => document.querySelector('.plot')?.ariaBusy === 'false'"


def timed(page, action, done=DRAWN) -> float:
    began = perf_counter()
    action()
    page.wait_for_function(done)
    page.evaluate(PAINTED)
    return perf_counter() - began


def visit(page, dataset: dict) -> list[float]:
    """The seconds for each of ACTIONS."""
    view, last = f"/#/datasets/{dataset['id']}", dataset["columns"][-1]["name"]
    seconds = [timed(page, lambda: page.goto(view))]
    page.goto("/#/jobs")
    page.get_by_text("Nothing has been trained").wait_for()
    seconds.append(timed(page, lambda: page.goto(view)))
    drag(page, 0.3, 0.6, release=False)
    return [
        *seconds,
        timed(page, page.mouse.up, "() => document.querySelector('.plot').data[0].x[0] > '2025-01-01T01'"),
        timed(page, lambda: page.get_by_text("Show all").dispatch_event("click")),
        timed(page, lambda: page.locator(".check input").nth(5).dispatch_event("click")),
        timed(
            page,
            lambda: page.get_by_label("Find a tag").fill(last),
            "() => document.querySelectorAll('.check').length === 1",
        ),
        timed(
            page,
            lambda: page.goto(f"/#/train?dataset={dataset['id']}"),
            "() => document.querySelector('[name=target]')",
        ),
    ]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder)) as service, chromium() as browser:
        for name, shape in DATASETS.items():
            minutes(*shape).write_parquet(file := Path(folder, "tags.parquet"))
            dataset, runs = service.api.upload(file), []
            for _ in range(RUNS):
                with browser.new_context(
                    base_url=service.url, viewport={"width": 1366, "height": 768}
                ) as context:
                    runs.append(visit(context.new_page(), dataset))
            rows.append([name, *(duration(median(seconds)) for seconds in zip(*runs, strict=True))])
    print_table(f"The workbench (median of {RUNS}; the target is 1 s)", ["Dataset", *ACTIONS], rows)
