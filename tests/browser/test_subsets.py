import re

import pandas as pd
from playwright.sync_api import expect

from surelens.core.tables.samples import SAMPLES

ON_THE_SCREEN = """selectors => selectors.filter(selector => {
    const element = document.querySelector(selector), box = element.getBoundingClientRect();
    const within = box.height && box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth;
    return scrollY || !within || element.scrollHeight > element.clientHeight + 1;
})"""
PARTS = [
    "#subset-parcoords",
    "#by-hand",
    "#subset-history",
    "#subset-proposals",
    "#subset-block-rows",
    ".selection-row",
]


def test_one_screen_grows_inspects_and_shrinks_without_scrolling(open_app, cancer):
    app = open_app(cancer.frame, "/subsets", model="lda", split="random")
    page = app.page
    size = page.get_by_test_id("subset-size")
    flips = page.locator("#subset-flips")

    def expect_one_screen():
        app.settle()
        assert page.evaluate(ON_THE_SCREEN, PARTS) == []

    expect(size).to_have_text("4")
    expect(page.locator(".proposal .gain")).to_have_count(4)
    expect_one_screen()
    page.get_by_role("button", name="Add a step").focus()
    for grown in ("8", "12", "16"):
        page.keyboard.press("Enter")
        expect(size).to_have_text(grown)
        app.settle()
    expect(flips).to_contain_text("Grew")
    expect(page.get_by_test_id("subset-score")).to_have_text(re.compile(r"^\d+(\.\d+)?%$"))
    expect_one_screen()

    page.locator("button.block").first.click()
    cases = page.locator("#subset-block-rows tbody tr").first
    further = cases.get_by_title("Select them").last
    count = int(further.inner_text())
    further.click()
    app.expect_selected(count)
    app.press("Add the hyperblock's cases")
    expect(size).to_have_text(str(16 + count))
    app.press("Clear")
    expect_one_screen()

    page.get_by_label("Colour by").select_option("value")
    expect(app.view("parcoords")).to_contain_text("a proxy for your model")
    expect(page.locator("#subset-block-count .shading")).to_be_hidden()
    app.press("helps most")
    app.expect_selected(20)
    page.get_by_label("Colour by").select_option("value_for_selection")
    expect(app.view("parcoords")).to_contain_text("For 20 selected rows")
    app.press("Clear")
    expect(app.view("parcoords")).to_contain_text("validation rows")
    for title, name in (("Heatmap", "heatmap"), ("Map", "scatter")):
        app.tab(title)
        expect(page.get_by_test_id(name).locator("canvas:visible").first).to_be_in_viewport(ratio=1)
        expect(page.get_by_test_id("parcoords")).to_be_hidden()
    expect(page.locator(".sc-colours").get_by_text("helps most")).to_be_visible()
    app.tab("Lines")

    app.press("Shrink")
    app.press("Remove a step")
    expect(size).to_have_text(str(12 + count))
    expect(flips).to_contain_text("Shrank")
    expect(page.locator("#subset-history .point")).to_have_count(6)
    expect_one_screen()


def test_brush_add_remove_undo_reload_and_export(open_app, iris):
    app = open_app(SAMPLES["iris"].path, "/subsets#hand", model="tree")
    page = app.page
    size = app.page.get_by_test_id("subset-size")
    petals = "petal length (cm)"
    expect(size).to_have_text("6")
    app.press("Empty")
    expect(page.locator("#subset-words")).to_contain_text("needs cases of two classes")
    app.brush(petals, -0.02, 1.02)
    app.expect_selected(150)
    app.press("Add selected")
    expect(size).to_have_text("90")
    app.press("Clear")
    app.brush(petals, 0.75, 1.02)
    app.press("Remove selected")
    expect(size).to_have_text("60")
    expect(page.locator("#subset-flips")).to_contain_text("10 turned wrong")
    app.press("Undo move")
    expect(size).to_have_text("90")
    app.press("Redo move")
    expect(size).to_have_text("60")

    page.reload()
    expect(size).to_have_text("60")
    subset = app.exported("Export subset")
    assert len(subset) == 60
    assert subset[petals].min() > 2.5
    assert len(subset.merge(pd.read_csv(SAMPLES["iris"].path).drop_duplicates())) == 60
    expect(page.locator("#subset-history .point")).to_have_count(3)
    app.drag(page.locator("#subset-history .point").first, (0.5, 0.5))
    expect(size).to_have_text("6")


def test_proposals_play_check_divide_and_a_runs_subset(open_app, cancer):
    app = open_app(cancer.frame, "/subsets#hand", model="tree", split="random")
    page = app.page
    size = app.page.get_by_test_id("subset-size")
    words = app.page.locator("#subset-words")
    for verdict, said in (("Add", "Added"), ("Ban", "Banned")):
        app.settle()
        row = re.match(r"Row (\d+)", page.locator(".proposal .link").first.inner_text())[1]
        page.locator(".proposal").get_by_role("button", name=verdict).first.dblclick(delay=150)
        expect(words).to_contain_text(f"{said} row {row}.")
    app.settle()
    expect(page.locator("#subset-tiles")).to_contain_text("1 banned")
    app.press("Play")
    expect(words).to_contain_text("The goal is met")
    expect(page.locator("#subset-cost")).to_contain_text("hidden")
    app.press("Check on the test set")
    expect(page.locator("#subset-cost")).to_contain_text("Coverage of conformal prediction")
    expect(page.locator("#subset-checks")).to_have_text("The test set has been used once.")

    page.get_by_role("radio", name="Overlap").click()
    areas = page.locator("#divide-areas .lead-in")
    before = areas.inner_text()
    app.drag(page.locator("#divide-cuts [role=slider]").last, (0.5, 0.5), (-4, 0.5))
    expect(areas).not_to_have_text(before)
    app.settle()
    kept = int(re.search(r"make up (\d+) of", areas.inner_text())[1])
    app.press("Keep these rows")
    expect(words).to_contain_text("Kept the overlap")
    assert kept - int(size.inner_text()) in (0, 1)  # the banned case stays out

    app.tab("Sureness")
    page.get_by_label("Splits", exact=True).fill("4")
    page.get_by_text("Inside the runs").click()
    expect(page.locator("#sureness-run option:not([hidden])")).to_have_count(4)
    app.press("Open it in the workbench")
    expect(words).to_contain_text("Started from the subset of run")
    page.get_by_label("Kind of goal 1").select_option("threshold")
    page.get_by_label("Goal 1", exact=True).fill("100")
    app.press("Aim within 2 points of it")
    expect(page.get_by_label("Kind of goal 1")).to_have_value("within")


def test_a_picked_hyperblock_and_the_colours_of_help_and_harm_have_no_barriers(open_app, iris, axe):
    app = open_app(iris.frame, "/subsets", model="tree")
    app.page.locator("button.block").first.press("Enter")
    expect(app.page.locator("#subset-block-rows table")).to_be_visible()
    app.page.get_by_label("Colour by").select_option("value")
    expect(app.view("parcoords")).to_contain_text("nearest neighbours")
    app.expect_no_barriers()
