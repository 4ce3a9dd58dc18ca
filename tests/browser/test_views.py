"""The linked views under a real mouse."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect


@pytest.fixture
def ramp():
    """`a` counts from 0 to 100, so a place on its axis is a known value. The classes lie far apart in `b` and `c`."""
    a = np.arange(101)
    rng = np.random.default_rng(0)
    far = (a >= 60) * 10
    return pd.DataFrame(
        {
            "ward": np.resize(["east", "north", "west"], 101),
            "a": a,
            "b": (far + rng.random(101)).round(3),
            "c": (far + rng.random(101)).round(3),
            "y": np.where(a >= 60, "high", "low"),
        }
    )


@pytest.fixture
def app(open_app, ramp):
    return open_app(ramp, target="y")


def test_two_brushes_give_the_same_rows_in_count_grid_file_and_query(app, ramp):
    app.brush("a", 0.195, 0.705)
    app.brush("b", 0.5, -0.01)
    wanted = ramp[ramp.a.between(60, 80)].reset_index(drop=True)
    app.expect_selected(len(wanted))
    expect(app.page.get_by_test_id("grid")).to_have_attribute("data-total", str(len(wanted)))
    expect(app.page.locator(".selection-summary")).to_contain_text("high: 21")
    pd.testing.assert_frame_equal(app.exported().drop(columns="row"), wanted)
    app.press("Copy query")
    assert ramp.query(app.page.get_by_label("Query", exact=True).input_value()).a.tolist() == wanted.a.tolist()


def test_a_brush_is_right_even_if_the_chart_is_due_to_be_laid_out_anew_meanwhile(app):
    page = app.page
    track = app.axis("a")
    box = app.box(track)
    held = track.element_handle()
    middle = box["x"] + box["width"] / 2
    page.mouse.move(middle, box["y"] + 0.195 * box["height"])
    page.mouse.down()
    page.mouse.move(middle, box["y"] + 0.4 * box["height"])
    page.evaluate("document.documentElement.dataset.bsTheme = 'dark'")
    page.mouse.move(middle, box["y"] + 0.705 * box["height"], steps=3)
    page.mouse.up()
    app.expect_selected(51)
    page.wait_for_function("track => !track.isConnected", arg=held)


def test_an_axis_that_is_laid_out_anew_takes_a_brush_before_it_is_painted(app):
    app.view("parcoords")
    app.page.evaluate(
        """async () => {
            const track = () => document.querySelector('[data-axis][data-name="a"]');
            const old = track();
            document.documentElement.dataset.bsTheme = "dark";
            await null; // the chart's observer runs here, and no frame is painted
            if (track() === old) throw Error("The axes were not laid out anew.");
            const { x, y, height } = track().getBoundingClientRect();
            for (const [type, place] of [["mousedown", 0.195], ["mousemove", 0.705], ["mouseup", 0.705]]) {
                const where = { clientX: x, clientY: Math.round(y + place * height), bubbles: true, view: window };
                track().dispatchEvent(new MouseEvent(type, where));
            }
        }"""
    )
    app.expect_selected(51)


@pytest.mark.parametrize("path", ["/subsets#hand", "/noise"])
def test_nothing_moves_when_an_answer_that_is_refined_takes_a_second_line(open_app, ramp, path):
    app = open_app(ramp, path, target="y")
    expect(app.page.locator(".tabbed")).to_be_visible()
    [short, long] = app.page.get_by_test_id("answer").evaluate(
        """answer => {
            const copy = answer.cloneNode();
            answer.replaceWith(copy);
            const found = [1, 2].map(lines => {
                copy.innerText = Array(lines).fill("A line of the answer.").join("\\n");
                return document.querySelector(".tabbed").getBoundingClientRect().top;
            });
            copy.replaceWith(answer);
            return found;
        }"""
    )
    assert short == pytest.approx(long, abs=0.1)


def test_a_brush_moves_stretches_gets_company_and_goes(app):
    app.brush("a", 0.195, 0.405)
    assert app.exported().a.tolist() == list(range(60, 81))
    app.brush("a", 0.3, 0.5)
    assert app.exported().a.tolist() == list(range(40, 61))
    app.brush("a", 0.6, 0.7)
    assert app.exported().a.tolist() == list(range(30, 61))
    app.page.keyboard.down("Shift")
    app.brush("a", 0.105, -0.01)
    app.page.keyboard.up("Shift")
    assert app.exported().a.tolist() == [*range(30, 61), *range(90, 101)]
    app.drag(app.axis("a"), (0.5, 0.5))
    app.expect_selected(11)


def test_add_subtract_invert_undo_and_saved_selections(app):
    app.brush("a", 0.195, 0.405)
    app.press("Add")
    app.brush("a", 0.895, 1.01)
    app.expect_selected(32)
    app.press("Subtract")
    app.brush("a", 0.095, 0.305)
    app.expect_selected(21)
    app.press("Saved…")
    app.page.get_by_label("Name", exact=True).fill("<b>mine</b>")
    app.press("Save")
    expect(app.page.get_by_role("button", name="<b>mine</b>", exact=True)).to_be_visible()
    app.page.keyboard.press("Escape")
    app.press("Invert")
    app.expect_selected(80)
    app.press("Clear")
    app.expect_selected(0)
    app.press("Undo")
    app.expect_selected(80)
    app.reload()
    app.press("Saved…")
    app.press("<b>mine</b>")
    app.expect_selected(21)


def test_order_and_brushes_survive_a_redraw_a_change_of_page_and_a_reload(app):
    label = app.axis_label("a")
    other = app.axis_label("c")
    start = app.box(label)
    app.drag(label, (0.5, 0.5), (0.5 + (other.bounding_box()["x"] - start["x"]) / start["width"], 0.5))
    app.axis_label("ward").click()
    app.press("Hide")
    app.axis_label("a").click()
    app.press("Flip")
    app.brush("a", 0.095, 0.305)
    for change in (lambda: app.press("Light / dark"), lambda: (app.go("Rules"), app.go("Explore")), app.reload):
        change()
        app.view("parcoords")
        assert app.axis_names() == ["b", "c", "a", "y"]
        expect(app.axis("a").locator(".pc-brush")).to_be_visible()
        assert app.exported().a.tolist() == list(range(10, 31))


@pytest.mark.parametrize("tool", ["Lasso", "Box"])
def test_an_outline_on_the_map_selects_the_cluster_inside(open_app, ramp, tool):
    app = open_app(ramp[["b", "c", "y"]], target="y")
    plot = app.view("scatter", "pca").locator(".sc-plot").first
    app.press(tool)
    corners = [(0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99)]
    app.drag(plot, *(corners if tool == "Lasso" else corners[::2]))
    assert app.exported().y.value_counts().to_dict() in ({"low": 60}, {"high": 41})


def test_the_heatmap_selects_by_drag_and_by_area(app):
    heatmap = app.view("heatmap")
    heatmap.get_by_label("Order by").select_option(label="a")
    app.press("41 cases: high")
    assert app.exported().a.tolist() == list(range(60, 101))
    app.drag(heatmap.locator("canvas"), (0.5, 0.004), (0.5, 10.5 / 101))
    assert app.exported().a.tolist() == list(range(90, 101))


def test_the_grid_sorts_and_its_ticks_select_everywhere(app):
    grid = app.page.get_by_test_id("grid")
    expect(grid).to_have_attribute("data-total", "101")
    for first in ("0", "100"):
        grid.locator('.ag-header-cell[col-id="c1"]').click()
        expect(grid.locator('[row-index="0"] [col-id="c1"]')).to_have_text(first)
    for index in (0, 2):
        grid.locator(f'[row-index="{index}"] input').check()
    app.expect_selected(2)
    assert app.exported().a.tolist() == [98, 100]


def test_a_line_tells_its_row_and_a_click_selects_it(open_app):
    app = open_app(pd.DataFrame({"a": [0, 5, 10] * 2, "b": [0, 5, 10, 1, 9, 2], "y": list("xyxyxy")}), target="y")
    left = app.box(app.axis("a"))
    right = app.axis("b").bounding_box()
    app.page.mouse.move((left["x"] + right["x"]) / 2, left["y"])
    expect(app.page.locator(".tip")).to_contain_text("Row 2")
    app.page.mouse.click((left["x"] + right["x"]) / 2, left["y"])
    assert app.exported().drop(columns="row").to_numpy().tolist() == [[10, 10, "x"]]


def test_colours_panels_and_the_lda_axis(open_app, ramp):
    app = open_app(ramp.drop(columns="a"), target="y")
    view = app.view("parcoords")
    for choice, key in {
        "Model's errors": "misclassified",
        "Training subset": "in the subset",
        "ward": "west",
    }.items():
        view.get_by_label("Colour by").select_option(label=choice)
        expect(view.locator(".legend")).to_contain_text(key)
    view.get_by_label("Colour by").select_option(label="Unusual or ambiguous (weakRU)")
    expect(view.locator(".ramp")).to_be_visible()
    app.press("LDA axis")
    expect(view.locator('[data-axis="0"]')).to_have_attribute("data-name", "LDA score")
    app.brush("LDA score", 0.5, -0.02)
    assert app.exported().y.value_counts().to_dict() in ({"low": 60}, {"high": 41})
    app.press("Panel per class")
    expect(view.locator(".pc-panel")).to_have_text(["high", "low"])


def test_a_dense_screen_gets_its_pixels_and_every_view_saves_as_png(open_app, ramp):
    app = open_app(ramp, target="y", scale=2)
    for name, painted in {"parcoords": "final", "heatmap": "final", "scatter": "pca"}.items():
        view = app.view(name, painted)
        canvas = view.locator("canvas:visible").first
        assert abs(canvas.evaluate("canvas => canvas.width") - 2 * canvas.bounding_box()["width"]) <= 1
        picture = app.download("Save PNG", view).read_bytes()
        assert picture.startswith(b"\x89PNG")
        assert len(picture) > 10_000


def test_thirty_switches_leave_nothing_blank(app):
    for _ in range(15):
        app.go("Data")
        app.go("Explore")
    for name, painted, layer in [("parcoords", "final", 1), ("heatmap", "final", 0), ("scatter", "pca", 1)]:
        assert app.inked(app.view(name, painted).locator("canvas").nth(layer)) > 500


def test_no_table_is_sent_as_json(open_app):
    frame = pd.DataFrame(np.random.default_rng(0).random((20_000, 5))).assign(y=np.resize(["p", "q"], 20_000))
    app = open_app(frame, "/", target="y")
    app.expect_answer("20,000 rows")
    responses = []
    app.page.on("response", lambda response: responses.append(response))
    app.go("Explore")
    app.view("parcoords")
    app.view("scatter", "pca")
    expect(app.view("heatmap")).to_contain_text(re.compile("Binned"))
    sizes = [len(r.body()) for r in responses if "json" in r.headers.get("content-type", "")]
    assert 0 < max(sizes) < 40_000
