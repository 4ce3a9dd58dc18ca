"""Time a move in the workbench, and a case on its page, from the click to the frame that shows the result.

    .venv/bin/python benchmarks/pages.py [FILE:TARGET ...] [--only case | --only workbench]

The baseline is the least that any Dash page can take here: a callback that only echoes the click. CPU times are given
too, since they change less on a busy machine.
"""

import argparse
import statistics
import threading
import time
from typing import NamedTuple

from chromium import new_page, open_browser, rest, served
from dash import Dash, Input, Output, html
from data import table_file
from playwright.sync_api import Page
from sizes import arguments, sized
from waitress.server import create_server

from surelens.core.tables.samples import SAMPLES

CLICKS = sized(5, 1)
WATCH = """selector => {
    const shown = () => document.querySelector(selector).textContent, before = shown();
    window.waited = new Promise(done => addEventListener('click', event => {
        const look = () => shown() === before ? requestAnimationFrame(look) : done(performance.now() - event.timeStamp);
        look();
    }, {capture: true, once: true}));
}"""

IDLE = """() => !document.querySelector('#page[aria-busy=true]') && [...document.querySelectorAll('[data-card]')]
    .every(card => !JSON.parse(card.dataset.config).jobs.some(job => job.active))"""
CANCEL = "buttons => buttons.find(button => button.textContent === 'Cancel')?.click()"
RESULTS = {"score": "#subset-tiles", "proposals": "#subset-proposals"}
CASE_PARTS = ["answer", "why", "retraining", "measurement", "changes"]
WATCH_CASE = """parts => {
    const drawn = part => JSON.parse(document.querySelector(`#case-${part}-status`).dataset.config).drawn;
    window.waited = Promise.all(parts.map(part => new Promise(done => {
        const before = drawn(part);
        addEventListener('click', ({timeStamp}) => {
            const end = () => done(performance.now() - timeStamp);
            const look = () => drawn(part) === before ? requestAnimationFrame(look) : end();
            look();
        }, {capture: true, once: true});
    })));
}"""


class Times(NamedTuple):
    """The milliseconds from a click until its result shows."""

    elapsed: float
    server_cpu: float
    browser_cpu: float


def click_times(page: Page, button: str, result: str) -> Times:
    """Click a button repeatedly, and return the median times until the result changes."""
    browser = page.context.new_cdp_session(page)
    browser.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_times() -> tuple[float, float]:
        metrics = {one["name"]: one["value"] for one in browser.send("Performance.getMetrics")["metrics"]}
        return 1000 * time.process_time(), 1000 * metrics["TaskDuration"]

    times = []
    for _ in range(CLICKS):
        page.get_by_role("button", name=button, exact=True).first.hover()
        page.evaluate(WATCH, result)
        server_before, browser_before = cpu_times()
        page.mouse.down()
        page.mouse.up()
        elapsed = page.evaluate("window.waited")
        server_after, browser_after = cpu_times()
        times.append((elapsed, server_after - server_before, browser_after - browser_before))
        wait_until_idle(page)
    return Times(*map(statistics.median, zip(*times, strict=True)))


def wait_until_idle(page: Page) -> None:
    """Wait until every card is drawn, and no job is under way."""
    page.wait_for_timeout(700)
    page.wait_for_function(IDLE, polling=500)


def echo(page: Page) -> Times:
    """Return the times of a Dash callback that only echoes a click."""
    app = Dash(__name__)
    app.layout = html.Div([html.Button("Echo", id="echo"), html.P(id="said")])
    app.callback(Output("said", "children"), Input("echo", "n_clicks"))(str)
    server = create_server(app.server, host="127.0.0.1", port=0)
    threading.Thread(target=server.run, daemon=True).start()
    page.goto(f"http://127.0.0.1:{server.effective_port}")
    page.get_by_text("None").wait_for()
    return click_times(page, "Echo", "#said")


def show(name: str, times: Times) -> None:
    """Print one line of times."""
    print(f"{name}: {times.elapsed:.0f} ms; CPU {times.server_cpu:.0f} ms in the server, ", end="")
    print(f"{times.browser_cpu:.0f} ms in the page", flush=True)


def time_the_workbench(page: Page, url: str, target: str) -> None:
    """Print the time of a move that grows a small subset, and of one that shrinks the whole training set."""
    page.goto(url.replace("/?", "/subsets?"))
    page.get_by_test_id("subset-score").wait_for()
    page.locator("#sureness-answer-status button").evaluate_all(CANCEL)  # the runs would take the cores
    wait_until_idle(page)
    rest(page, 10)  # until the server has warmed up
    for name, selector in RESULTS.items():
        show(f"{target}, growing, {name}", click_times(page, "Add a step", selector))
    page.get_by_text("More moves").click()
    page.get_by_role("button", name="Everything").click()
    page.get_by_role("button", name="Shrink").click()
    wait_until_idle(page)
    show(f"{target}, shrinking, score", click_times(page, "Remove a step", RESULTS["score"]))


def time_a_case(page: Page, url: str, target: str) -> None:
    """Print the median time from choosing another row until each of its answers shows, once the refits are kept."""
    page.goto(url.replace("/?", "/case?"))
    page.locator("#case-retraining .verdict").wait_for()
    page.get_by_label("Error of").fill("1")
    rest(page, 10)  # until the server has warmed up
    wait_until_idle(page)
    times = []
    for place in range(CLICKS):
        neighbour = page.locator("#case-neighbours tbody button").nth(place)
        neighbour.hover()
        page.evaluate(WATCH_CASE, CASE_PARTS)
        before = time.process_time()
        neighbour.click()
        elapsed = page.evaluate("window.waited")
        times.append([*elapsed, 1000 * (time.process_time() - before)])
        wait_until_idle(page)
    *medians, cpu = map(statistics.median, zip(*times, strict=True))
    parts = ", ".join(f"{part} {median:.0f} ms" for part, median in zip(CASE_PARTS, medians, strict=True))
    print(f"{target}, a case: {parts}; CPU {cpu:.0f} ms in the server", flush=True)


def main() -> None:
    """Print the times for each table."""
    timers = {"case": time_a_case, "workbench": time_the_workbench}
    parser = argparse.ArgumentParser()
    parser.add_argument("tables", nargs="*", default=[f"{SAMPLES['diamonds'].path}:price"])
    parser.add_argument("--only", choices=timers)
    args = parser.parse_args(arguments(tiny="diamonds.csv.gz:price"))
    with open_browser() as browser:
        page = new_page(browser)
        show("An echo", echo(page))
        for path, _, target in (named.rpartition(":") for named in args.tables):
            with served(table_file(path), target) as app:
                for name in [args.only] if args.only else timers:
                    timers[name](page, app.url, target)


if __name__ == "__main__":
    main()
