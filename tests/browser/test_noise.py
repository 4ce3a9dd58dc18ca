import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_curves_slider_and_export(open_app):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"useful": np.resize([0, 100], 120) + rng.random(120), "idle": rng.random(120)})
    app = open_app(frame.assign(y=np.resize(["p", "q"], 120)), "/noise", target="y", model="logistic")
    page = app.page
    page.get_by_text("Settings", exact=True).click()
    page.get_by_label("Draws").fill("3")
    app.expect_answer("^Logistic regression .* falls to")
    curves = app.exported("The curves as CSV")
    assert curves.query("ddr == 1")["test"].tolist() == [1, 1]
    assert app.download("Save PNG", page.locator(".card", has=page.locator("#noise-curves"))).stat().st_size > 10_000

    app.tab("Real errors")
    page.get_by_label("Error of useful").fill("50")
    expect(page.locator("#noise-cost")).to_contain_text("With ± 50 on useful")
    app.reload()
    expect(page.get_by_label("Error of useful")).to_be_visible()
    app.tab("The noise itself")
    expect(page.locator("#noise-own")).to_contain_text("No estimate")

    # As measured the upper half of the axis is one class; in pure noise it is a mixture.
    for key, level, classes in (("Home", "1", 1), ("End", "0", 2)):
        page.locator("#noise-level [role=slider]").press(key)
        expect(page.locator("#noise-dial")).to_have_attribute("data-shown", f"level={level}&noise=gaussian")
        app.brush("useful", 0.45, -0.02)
        assert app.exported().y.nunique() == classes
    expect(page.locator("#noise-units")).to_contain_text("unlimited")
