import numpy as np
import pandas as pd
from playwright.sync_api import expect


def hold_bound(app, end, name, share):
    """Drag a rule's bound down by a share of its axis, and keep hold of it."""
    height = app.box(app.axis(name))["height"]
    handle = app.page.locator(f'[data-bound="{end} {name}"]')
    handle.hover()
    box = handle.bounding_box()
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + share * height, steps=4)


def dashes_drawn(page):
    """Count the dashed lines that are stroked from now on."""
    page.add_init_script(
        """const stroke = CanvasRenderingContext2D.prototype.stroke;
        window.dashes = 0;
        CanvasRenderingContext2D.prototype.stroke = function (...given) {
          window.dashes += this.getLineDash().length > 0;
          stroke.apply(this, given);
        };"""
    )
    page.reload()


def test_on_a_fresh_page_errors_are_dashed_and_a_drag_changes_one_bound_whatever_is_brushed(open_app):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.permutation(606) % 101, "b": np.arange(606) % 101, "c": rng.integers(50, size=606)})
    frame["y"] = np.where(((frame["a"] >= 40) & (frame["b"] >= 50)) ^ (rng.random(606) < 0.08), "yes", "no")
    app = open_app(frame, "/rules", target="y")
    page = app.page
    dashes_drawn(page)
    rule = page.get_by_test_id("rule")
    expect(rule).to_contain_text("b ≥ 50")
    page.wait_for_function("() => window.dashes > 0")
    before = rule.inner_text()
    assert "a ≥" in before

    app.type_range("c", 0, 9)
    selected = int(frame["c"].le(9).sum())
    app.expect_selected(selected)
    hold_bound(app, "low", "b", 0.2)
    page.mouse.up()
    expect(rule).to_have_text(before.replace("b ≥ 50", "b ≥ 30"))
    app.expect_selected(selected)

    app.press("Saved…")
    page.get_by_label("Name", exact=True).fill("few")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    expect(page.get_by_role("button", name="Delete few")).to_be_visible()
    app.settle()
    expect(page.get_by_text("That did not work")).to_have_count(0)


def test_new_cases_are_dashed_before_any_is_clicked(open_app, iris, write):
    app = open_app(iris.X.assign(y=iris.y), "/reliability", target="y")
    dashes_drawn(app.page)
    app.tab("New data")
    app.page.locator("#page input[type=file]").first.set_input_files(write(iris.X[:5].to_csv(index=False), "new.csv"))
    expect(app.page.locator("#many-listing")).to_contain_text("dashed lines")
    app.page.wait_for_function("() => window.dashes >= 5")


def test_choose_drag_type_undo_make_replay_and_export(open_app):
    x = np.arange(303) % 101
    app = open_app(pd.DataFrame({"noise": x % 2, "x": x, "y": np.where(x <= 70, "low", "high")}), "/rules", target="y")
    page = app.page
    rule = app.page.get_by_test_id("rule")
    meter = app.page.locator("#rule-meter")
    page.locator('#rules-grid [row-index="0"] [col-id="text"]').click()
    expect(rule).to_contain_text("x ≥ 71 → high")
    app.expect_selected(90)
    expect(meter).to_contain_text("100% of them high")

    hold_bound(app, "low", "x", 0.31)
    expect(meter).to_contain_text("The rule would match")
    expect(meter).not_to_contain_text("100% of them high")
    page.mouse.up()
    expect(rule).to_contain_text("x ≥ 40 → high")
    app.expect_selected(90)
    page.get_by_label("Lowest x").fill("80,5")
    page.keyboard.press("Enter")
    expect(rule).to_contain_text("x ≥ 80.5 → high")
    expect(page.get_by_label("Lowest x")).to_be_focused()
    app.press("Undo edit")
    expect(rule).to_contain_text("x ≥ 40 → high")

    app.press("Clear")
    app.type_range("x", 10, 20)
    app.press("Save as a new rule")
    expect(rule).to_contain_text("10 ≤ x ≤ 20 → low")
    expect(page.locator('#rules-grid [role=row][aria-selected="true"]')).to_contain_text("10 ≤ x ≤ 20")
    app.press("Boundary cases")
    expect(page.locator("#toast")).to_contain_text("Added")
    page.reload()
    app.expect_answer("^The 3 edited rules")
    assert """WHEN "x" >= 10 AND "x" <= 20 THEN 'low'""" in app.download("SQL").read_text()

    app.tab("Growth")
    expect(page.locator("#grower-table tbody tr")).to_have_count(19)
    page.locator("#grower-stage [role=slider]").press("ArrowRight")
    expect(page.locator("#grower-words")).to_contain_text("2 rules from 10 cases")
