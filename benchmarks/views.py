"""Time the linked views in Chromium without a GPU, beside Plotly's `go.Parcoords`.

    .venv/bin/python benchmarks/views.py [ROWSxFEATURES ...]

Both are brushed by the same real mouse events. A step's time runs, in the page, from the event's own timestamp to the
start of the frame after the one that drew it; `idle` is the same for an event that changes nothing.
"""

import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from chromium import new_page, open_browser, rest, served
from data import gaussian_classes
from playwright.sync_api import Browser, Page
from sizes import arguments, sized

SHAPES = ["10000x10", "100000x10", "10000x121", "50000x200", "1000000x10"]
BASELINE_SHAPE = sized("10000x10", "200x10")
STEPS = sized(12, 2)
WATCH_NEXT_MOVE = """() => {
    window.step = new Promise(done => addEventListener('pointermove', event => {
        requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now() - event.timeStamp)));
    }, {capture: true, once: true}));
}"""
WATCH_RELEASE = """() => {
    let start;
    addEventListener('pointermove', event => start = event.timeStamp, {capture: true, once: true});
    window.step = new Promise(done => addEventListener('pointerup', () => {
        requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now() - start)));
    }, {capture: true, once: true}));
}"""
FIRST_PAINT = """new MutationObserver(() => {
    if (document.querySelector('[data-testid=parcoords]:is([data-painted=draft], [data-painted=final])'))
        window.firstPaint ??= performance.now();
}).observe(document, {subtree: true, attributeFilter: ['data-painted']})"""


def step_times(page: Page, points: list[tuple[float, float]]) -> list[float]:
    """Move the mouse to each point, and return the milliseconds until each move was drawn."""
    times = []
    for point in points:
        page.evaluate(WATCH_NEXT_MOVE)
        page.mouse.move(*point)
        times.append(page.evaluate("window.step"))
    return times


def brush_times(page: Page, axis: str, steps: int = STEPS) -> list[float]:
    """Stretch a brush from the top tenth of an axis until it holds nearly every row."""
    box = page.locator(axis).nth(2).bounding_box()
    assert box
    x = box["x"] + box["width"] / 2
    ys = box["y"] + box["height"] * np.linspace(0.1, 0.9, steps + 1)
    page.mouse.move(x, ys[0])
    page.mouse.down()
    times = step_times(page, [(x, y) for y in ys[1:]])
    page.mouse.up()
    return times


def rectangle_times(page: Page) -> list[float]:
    """In paired coordinates, stretch a rectangle from the top tenth of a plane until it holds nearly every row."""
    page.get_by_role("button", name="Clear", exact=True).click()
    page.get_by_role("button", name="Paired", exact=True).click()
    rest(page, 2)
    box = page.locator("[data-plane*='×']").nth(1).bounding_box()
    assert box
    ys = box["y"] + box["height"] * np.linspace(0.1, 0.9, STEPS + 1)
    page.mouse.move(box["x"] + 0.1 * box["width"], ys[0])
    page.mouse.down()
    times = step_times(page, [(box["x"] + 0.9 * box["width"], y) for y in ys[1:]])
    page.mouse.up()
    return times


def selected_count(page: Page) -> int:
    """Read how many rows are selected."""
    return int(page.get_by_test_id("selection-count").inner_text().split()[0].replace(",", ""))


def release_times(page: Page) -> list[float]:
    """Return the milliseconds for a brush's last step and its release together, on each of some axes."""
    times = []
    for axis in sized(range(3, 8), [3]):
        page.get_by_role("button", name="Clear", exact=True).click()
        rest(page, 2)
        box = page.locator("[data-axis]").nth(axis).bounding_box()
        assert box
        x = box["x"] + box["width"] / 2
        ys = box["y"] + box["height"] * np.array([0.1, 0.4, 0.6])
        page.mouse.move(x, ys[0])
        page.mouse.down()
        step_times(page, [(x, ys[1])])
        page.evaluate(WATCH_RELEASE)
        page.mouse.move(x, ys[2])
        page.mouse.up()
        times.append(page.evaluate("window.step"))
    return times


def time_ours(browser: Browser, table: pd.DataFrame) -> dict[str, float]:
    """Return the Explore page's times, in milliseconds: its first paint, brushing in each mode, and an idle move."""
    with served(table, "label") as server:
        page = new_page(browser)
        page.add_init_script(FIRST_PAINT)
        page.goto(server.url.replace("/?", "/explore?"))
        for ready in ("parcoords][data-painted=final", "heatmap][data-painted", "scatter][data-painted"):
            page.wait_for_selector(f"[data-testid={ready}]")
        first_paint = page.evaluate("window.firstPaint")
        rest(page, 20)  # until the model is fitted, and the server has warmed up
        idle = statistics.median(step_times(page, [(5, 5 + step) for step in range(STEPS)]))
        times = brush_times(page, "[data-axis]")
        assert selected_count(page) > len(table) / 2, "the brush did not take"
        release = statistics.median(release_times(page))
        paired = rectangle_times(page)
        assert len(table) / 2 < selected_count(page) < len(table), "the rectangle did not take"
        page.close()
    steps = {"median": statistics.median(times), "worst": max(times), "step and release": release}
    steps |= {"paired median": statistics.median(paired), "paired worst": max(paired)}
    return {"first paint": first_paint, **steps, "idle": idle}


def time_plotly(browser: Browser, table: pd.DataFrame) -> float:
    """Return the median milliseconds of a brush's step in `go.Parcoords`."""
    codes = table["label"].factorize()[0]
    dimensions = [{"label": name, "values": table[name]} for name in table.columns[:-1]]
    figure = go.Figure(go.Parcoords(dimensions=dimensions, line={"color": codes}), {"width": 1300, "height": 480})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "plotly.html"
        figure.write_html(path)
        page = new_page(browser)
        page.goto(path.as_uri())
        page.wait_for_selector(".axis-brush .background", state="attached")
        rest(page, 8)
        times = brush_times(page, ".axis-brush .background")
        page.wait_for_function("document.querySelector('.js-plotly-plot').data[0].dimensions[2].constraintrange")
        assert not page.locator(".no-webgl:visible").count(), "Plotly drew nothing"
        page.close()
    return statistics.median(times)


def main() -> None:
    """Print the times for each shape of table."""
    # Plotly needs WebGL, which without a GPU is Chromium's software renderer.
    with open_browser("--enable-unsafe-swiftshader") as browser:
        for shape in arguments(tiny=BASELINE_SHAPE) or SHAPES:
            table = gaussian_classes(*map(int, shape.split("x")))
            ours = time_ours(browser, table)
            print(f"{shape:>12}  " + "  ".join(f"{name} {ms:,.0f} ms" for name, ms in ours.items()), flush=True)
            if shape == BASELINE_SHAPE:
                theirs = time_plotly(browser, table)
                print(f"{'go.Parcoords':>12}  median {theirs:,.0f} ms: {theirs / ours['median']:.0f}× ours", flush=True)


if __name__ == "__main__":
    main()
