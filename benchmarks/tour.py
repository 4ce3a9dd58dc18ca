"""Time the wait for each answer on the guided tour, in a new workspace.

    .venv/bin/python benchmarks/tour.py

The baseline goes through the same pages on the same sample without the tour.
"""

import time

from chromium import new_page, open_browser, served
from playwright.sync_api import Page, expect
from sizes import sized

from surelens.core.tables.samples import SAMPLES

ANSWERS = {
    "Model": "has an AUC of",
    "Reliability": "to manual review",
    "Noise": "variance is noise",
    "Subsets": "random rows",
    "Rules": "have an accuracy of",
    "Report": "sections",
}


def waits(page: Page, *, touring: bool, reading: float) -> list[float]:
    """Return the wait for each page's answer, when `reading` seconds are spent at each stop."""
    with served(SAMPLES["breast_cancer"].path) as app:
        times = []
        page.goto(app.url)
        page.get_by_text("Samples, and the tour").click()
        for title, answer in ANSWERS.items():
            start = time.perf_counter()
            if touring and not times:
                page.get_by_role("button", name="Take the tour").click()
            else:
                page.get_by_role("link", name="Next" if touring else title, exact=True).first.click()
            expect(page.get_by_test_id("answer")).to_contain_text(answer, timeout=120_000)
            times.append(time.perf_counter() - start)
            page.wait_for_timeout(1000 * reading)
        return times


def main() -> None:
    """Print the waits without the tour, with it, and with it when nothing is read."""
    with open_browser() as browser:
        page = new_page(browser)
        baseline = None
        for touring, reading in sized(((False, 8), (True, 8), (True, 0)), [(True, 0)]):
            times = waits(page, touring=touring, reading=reading)
            baseline = baseline or sum(times)
            listed = ", ".join(f"{title} {taken:.1f} s" for title, taken in zip(ANSWERS, times, strict=True))
            print(f"{'Tour' if touring else 'No tour'}, {reading} s a stop: {listed}; {sum(times) / baseline:.2f}×")


if __name__ == "__main__":
    main()
