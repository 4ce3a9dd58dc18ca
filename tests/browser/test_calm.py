"""Every tab stays short and sparse, and fits a narrow window."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

MEASURES = """() => {
    const all = document.querySelectorAll("button, input, select, textarea, a[href]:not([href^=manual]), summary");
    const controls = [...all].filter((one) => {
        const { width, top } = one.getBoundingClientRect();
        return one.checkVisibility({ visibilityProperty: true }) && width > 1 && top < innerHeight;
    });
    const { scrollHeight, scrollWidth } = document.documentElement;
    return [scrollHeight, controls.length, scrollWidth - innerWidth];
}"""


@pytest.fixture
def customers():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"service {n}": rng.choice(["yes", "no", "no line"], 400) for n in range(14)})
    frame = frame.assign(
        months=rng.integers(72, size=400), senior=rng.integers(2, size=400), bill=rng.uniform(9, 99, 400)
    )
    leaves = (frame["service 12"] == "no") & (frame["months"] < 40)
    return frame.assign(churn=np.where(leaves ^ (rng.random(400) < 0.1), "yes", "no"))


def test_no_tab_is_tall_crowded_or_too_wide(open_app, customers, in_this_process):
    app = open_app(customers, "/", target="churn", model="lda")
    found = {}
    for title in ("Explore", "Model", "Case", "Reliability", "Noise", "Subsets", "Rules", "Report", "Data"):
        app.go(title)
        expect(app.page.get_by_test_id("answer")).to_contain_text(re.compile(r"\d"))
        for tab in app.page.locator(".tabbed > fieldset label").all_inner_texts() or [""]:
            if tab:
                app.tab(tab)
            for width in (700, 1366):
                app.page.set_viewport_size({"width": width, "height": 768})
                app.page.wait_for_load_state("networkidle")
                app.settle()
                app.page.wait_for_timeout(250)
                with suppress(PlaywrightTimeoutError):  # a chart takes the new width a moment later
                    app.page.wait_for_function("document.documentElement.scrollWidth <= innerWidth", timeout=10_000)
                app.page.evaluate("scrollTo(0, 0)")
                found[title, tab, width] = app.page.evaluate(MEASURES)
    assert len(found) > 60
    assert {place: one for place, one in found.items() if one[2] > 0} == {}
    # The workbench has the cases, the hyperblocks, the proposals and the moves on one screen, by design.
    height, controls, _ = found.pop(("Subsets", "Workbench", 1366))
    assert height <= 1950
    assert controls <= 70
    wide = {place: one for place, one in found.items() if place[2] > 700}
    assert {place: one for place, one in wide.items() if one[1] > 42} == {}
    # The report's tabs are sections of a document, which is read by scrolling.
    assert {place: one for place, one in wide.items() if one[0] > (3000 if place[0] == "Report" else 1950)} == {}


def test_ribbons_open_on_the_telling_axes_and_select_their_cases(open_app, customers):
    app = open_app(customers, target="churn")
    app.view("parcoords")
    assert app.axis_names()[:3] == ["churn", "service 12", "months"]
    assert len(app.axis_names()) < 14
    levels = app.axis("service 12").locator(".pc-tick")
    assert min(levels.all(), key=lambda tick: tick.bounding_box()["y"]).inner_text() == "no"  # which churns most
    app.brush("service 12", 0.02, 0.1)
    app.expect_selected((customers["service 12"] == "no").sum())
    app.press("Clear")
    axis = app.box(app.axis("churn"))
    app.page.mouse.click(axis["x"] + 32, axis["y"] + 0.13 * axis["height"])
    app.expect_selected(((customers["service 12"] == "no") & (customers["churn"] == "yes")).sum())
    app.press("Show all 18 axes")
    expect(app.page.locator("[data-axis]")).to_have_count(18)
    app.axis_label("senior").click()
    app.press("Clear brushes")
    app.axis("senior").get_by_text("1", exact=True).click()
    expect(app.page.locator(".selection-words").first).to_contain_text("senior is 1")
