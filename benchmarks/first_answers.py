"""Time each page of a table in Chromium: until its first answer, and until its last job has ended.

    .venv/bin/python benchmarks/first_answers.py TABLE [--target NAME] [--pages Noise Rules]

Each page is opened once the server is idle. For a baseline, run it again with `PYTHONPATH` set to a folder that has
another release's source in its subfolder `surelens`.
"""

import argparse
import re
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from surelens.app import explore

PAGES = ["Model", "Case", "Reliability", "Noise", "Subsets", "Rules"]
WARMING_UP = 15
CALM = 3


def last_busy(page: Page, folder: str) -> float:
    """Wait until no job has been queued or running for some seconds, and return when the last one was seen."""
    latest = time.perf_counter()
    with closing(sqlite3.connect(next(Path(folder).glob("*.sqlite")))) as database:
        while time.perf_counter() - latest < CALM:
            if database.execute("SELECT 1 FROM jobs WHERE status IN ('queued', 'running')").fetchall():
                latest = time.perf_counter()
            page.wait_for_timeout(100)
    return latest


def main() -> None:
    """Print each page's time to its first answer and to its last job."""
    parser = argparse.ArgumentParser()
    parser.add_argument("table")
    parser.add_argument("--target")
    parser.add_argument("--pages", nargs="+", default=PAGES)
    args = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        with closing(explore(args.table, args.target, workspace=folder, port=0, browser=False)) as app:
            page.goto(app.url)
            page.wait_for_timeout(1000 * WARMING_UP)
            last_busy(page, folder)
            for title in args.pages:
                before = page.get_by_test_id("answer").inner_text()
                start = time.perf_counter()
                page.locator("#navigation").get_by_text(title, exact=True).click()
                expect(page.get_by_test_id("answer")).not_to_have_text(before, timeout=900_000)
                page.get_by_test_id("answer").filter(has_text=re.compile(r"\d")).wait_for(timeout=900_000)
                first = time.perf_counter() - start
                said = page.get_by_test_id("answer").inner_text()
                print(f"{title:12}{first:6.1f} s {last_busy(page, folder) - start:6.1f} s  {said[:150]}", flush=True)


if __name__ == "__main__":
    main()
