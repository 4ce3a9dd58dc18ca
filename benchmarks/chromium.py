"""Serve the app, and drive it in Chromium without a GPU.

Of Surelens this imports only `explore`, so that it can serve an earlier release too.
"""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright
from sizes import sized

from surelens.app import explore

PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
PATIENCE = sized(900_000, 120_000)
"""In milliseconds."""
CALM = sized(3, 0.5)
"""The seconds without a job after which the server counts as idle."""


class Served(NamedTuple):
    """A running app's address, and the folder of its workspace."""

    url: str
    folder: str


@contextmanager
def open_browser(*flags: str) -> Iterator[Browser]:
    """Start Chromium, and close it afterwards."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", *flags])


def new_page(browser: Browser) -> Page:
    """Open a page of a small laptop's size."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(PATIENCE)
    return page


@contextmanager
def served(table, target: str | None = None) -> Iterator[Served]:
    """Serve a table from a new workspace, and remove that afterwards."""
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(explore(table, target, workspace=folder, port=0, browser=False)) as app,
    ):
        yield Served(app.url, folder)


def rest(page: Page, seconds: float) -> None:
    """Let the server and the page come to rest, which a tiny run need not wait for."""
    page.wait_for_timeout(1000 * sized(seconds, min(seconds, 0.3)))


def last_busy(page: Page, folder: str) -> float:
    """Wait until no job has been queued or running for some seconds, and return when the last one was seen."""
    latest = time.perf_counter()
    with closing(sqlite3.connect(next(Path(folder).glob("*.sqlite")))) as database:
        while time.perf_counter() - latest < CALM:
            if database.execute("SELECT 1 FROM jobs WHERE status IN ('queued', 'running')").fetchall():
                latest = time.perf_counter()
            page.wait_for_timeout(100)
    return latest
