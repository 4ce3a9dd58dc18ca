"""Time each page of a table in Chromium: until its first answer, and until its last job has ended.

    .venv/bin/python benchmarks/first_answers.py [TABLE] [--target NAME] [--pages Noise Rules]

Each page is opened once the server is idle. For a baseline, run it again with `PYTHONPATH` set to a folder that has
another release's source in its subfolder `surelens`.
"""

import argparse
import re
import time
from pathlib import Path

from chromium import PATIENCE, last_busy, new_page, open_browser, rest, served
from playwright.sync_api import expect
from sizes import arguments

PAGES = ["Model", "Case", "Reliability", "Noise", "Subsets", "Rules"]
WARMING_UP = 15


def main() -> None:
    """Print each page's time to its first answer and to its last job."""
    parser = argparse.ArgumentParser()
    parser.add_argument("table", nargs="?", default=Path(__file__).parents[1] / "sample_data" / "iris.csv")
    parser.add_argument("--target")
    parser.add_argument("--pages", nargs="+", default=PAGES)
    args = parser.parse_args(arguments(tiny="--pages Model Rules"))
    with open_browser() as browser, served(args.table, args.target) as app:
        page = new_page(browser)
        page.goto(app.url)
        rest(page, WARMING_UP)
        last_busy(page, app.folder)
        for title in args.pages:
            before = page.get_by_test_id("answer").inner_text()
            start = time.perf_counter()
            page.locator("#navigation").get_by_text(title, exact=True).click()
            expect(page.get_by_test_id("answer")).not_to_have_text(before, timeout=PATIENCE)
            page.get_by_test_id("answer").filter(has_text=re.compile(r"\d")).wait_for()
            first = time.perf_counter() - start
            said = page.get_by_test_id("answer").inner_text()
            print(f"{title:12}{first:6.1f} s {last_busy(page, app.folder) - start:6.1f} s  {said[:150]}", flush=True)


if __name__ == "__main__":
    main()
