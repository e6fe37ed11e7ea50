"""The workbench in Chromium, on a small dataset and two large ones: from a user's action to the painted result."""

import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.parse import urlencode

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
MOST_TRENDS = 12
PAINTED = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
DRAWN = "() => document.querySelector('.plot')?.ariaBusy === 'false'"


def timed(page, action, done=DRAWN) -> float:
    began = perf_counter()
    action()
    page.wait_for_function(done)
    page.evaluate(PAINTED)
    return perf_counter() - began


def visit(page, dataset: dict) -> dict[str, float]:
    view, names = f"/#/datasets/{dataset['id']}", [column["name"] for column in dataset["columns"]]
    most = f"{view}?{urlencode({'tag': names[:MOST_TRENDS]}, doseq=True)}"

    def open_from_another_view(url: str) -> float:
        page.goto("/#/jobs")
        page.get_by_text("Nothing has been trained").wait_for()
        return timed(page, lambda: page.goto(url))

    def zoom() -> float:
        drag(page, 0.3, 0.6, release=False)
        return timed(
            page, page.mouse.up, "() => document.querySelector('.plot').data[0].x[0] > '2025-01-01T01'"
        )

    return {
        "Open, in a browser that has never loaded plotly.js": timed(page, lambda: page.goto(view)),
        "Reload": timed(page, page.reload),
        "Open": open_from_another_view(view),
        "Zoom": zoom(),
        "Show all": timed(page, lambda: page.get_by_text("Show all").dispatch_event("click")),
        "Add a trend": timed(page, lambda: page.locator(".check input").nth(5).dispatch_event("click")),
        "Find a tag": timed(
            page,
            lambda: page.get_by_label("Find a tag").fill(names[-1]),
            "() => document.querySelectorAll('.check').length === 1",
        ),
        f"Open, with up to {MOST_TRENDS} trends": open_from_another_view(most),
        "Zoom those": zoom(),
        "Open Train": timed(
            page,
            lambda: page.goto(f"/#/train?dataset={dataset['id']}"),
            "() => document.querySelector('[name=target]')",
        ),
    }


def main() -> None:
    columns = []
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder)) as service, chromium() as browser:
        for shape in DATASETS.values():
            minutes(*shape).write_parquet(file := Path(folder, "tags.parquet"))
            dataset, runs = service.api.upload(file), []
            for _ in range(RUNS):
                with browser.new_context(
                    base_url=service.url, viewport={"width": 1366, "height": 768}
                ) as context:
                    runs.append(visit(context.new_page(), dataset))
            columns.append({action: duration(median(run[action] for run in runs)) for action in runs[0]})
    rows = [[action, *(column[action] for column in columns)] for action in columns[0]]
    print_table(f"The workbench (median of {RUNS}; the target is 1 s)", ["Action", *DATASETS], rows)
