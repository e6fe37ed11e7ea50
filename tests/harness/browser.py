"""Debian's Chromium, or any other on the PATH, with no way off this machine."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.harness.processes import program

OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[OFFLINE])


def drag(page, start, end, release=True):
    """Across the first plot, between these shares of its width."""
    area = page.locator(".plot .nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + start * box["width"], y)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], y, steps=2)
    if release:
        page.mouse.up()
