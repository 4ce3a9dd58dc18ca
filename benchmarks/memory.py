"""The app's memory, in all its processes: after a visit to every page, and after many edits of columns.

    .venv/bin/python benchmarks/memory.py [--against CHECKOUT] [--rows 10000] [--edits 200] [--rest 45]

CHECKOUT is a folder with another release's source in its subfolder `surelens`, whose pages are then visited too.
"""

import argparse
import re
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
from chromium import last_busy, new_page, open_browser
from data import make_table
from peers import start_command
from playwright.sync_api import Page, expect
from sizes import arguments, sized
from usage import resident_megabytes


def usage(server: psutil.Process) -> str:
    """Describe the resident memory of the server and of all that it started."""
    sizes = resident_megabytes(server)
    return f"{sum(sizes):5,} MB in {len(sizes)} processes {sizes}"


def visit_every_page(page: Page, workspace: str) -> None:
    """Open each page, and wait for its jobs."""
    links = page.locator("#navigation a").all()
    for link in sized(links, links[:2]):
        link.click()
        last_busy(page, workspace)


def edit_columns(page: Page, edits: int) -> None:
    """Take features out and put them back, so that each edit gives a set of features that is new."""
    page.locator("#navigation").get_by_text("Data", exact=True).click()
    with suppress(AssertionError):
        columns = page.get_by_role("radio", name="Columns", exact=True)
        expect(columns).to_be_attached()
        columns.check()
    answer = page.get_by_test_id("answer")
    for edit in range(1, edits + 1):
        before = answer.inner_text()
        column = (edit & -edit).bit_length() + 1  # the order of a Gray code
        page.get_by_label(f"Use x{column} as a feature").click()
        expect(answer).not_to_have_text(before, use_inner_text=True, timeout=60_000)


def measure(table: Path, source: str | None, edits: int, rest: float) -> None:
    """Serve a table, and print the memory at each stage."""
    with tempfile.TemporaryDirectory() as workspace, open_browser() as browser:
        options = ["--target", "outcome", "--no-browser", "--port", "0", "--workspace", workspace]
        server = start_command([str(table), *options], source, stdout=subprocess.PIPE, text=True)
        try:
            page = new_page(browser)
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            page.locator("#navigation a").first.wait_for()
            last_busy(page, workspace)
            stages = {"every page": lambda: visit_every_page(page, workspace)}
            if source is None:
                stages[f"{edits} edits"] = lambda: edit_columns(page, edits)
            for name, act in stages.items():
                act()
                print(f"  After {name:12} {usage(server)}", flush=True)
                page.wait_for_timeout(1000 * rest)
                print(f"  {f'{rest:.0f} s later':18} {usage(server)}", flush=True)
        finally:
            server.terminate()
            server.wait()


def main() -> None:
    """Print the memory of this release, and of the other one."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--against")
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--edits", type=int, default=200)
    parser.add_argument("--rest", type=float, default=45, help="seconds")
    args = parser.parse_args(arguments(tiny="--rows 100 --edits 2 --rest 0"))
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        make_table(args.rows).to_csv(table, index=False)
        for source in dict.fromkeys([None, args.against]):
            print(source or "This release")
            measure(table, source, args.edits, args.rest)


if __name__ == "__main__":
    main()
