"""These act faster than the server answers, and wait for nothing in between."""

import re
import time
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from surelens.app import explore
from surelens.core.analysis import edits
from surelens.core.analysis.subsets.jobs import Propose
from surelens.core.tables.samples import SAMPLES


@pytest.fixture
def slow_server(monkeypatch):
    answer = edits._answer
    monkeypatch.setattr(edits, "_answer", lambda *given: time.sleep(0.3) or answer(*given))


@pytest.mark.parametrize("pause", [0, 600])
def test_five_features_are_unticked_and_the_page_is_reloaded_at_once(open_app, cancer, slow_server, pause):
    app = open_app(cancer.frame, "/#columns")
    for name in cancer.features[:5]:
        app.page.wait_for_timeout(pause)
        app.page.get_by_label(f"Use {name} as a feature").click()
    app.page.reload()
    app.expect_answer("683 rows and 4 features")
    expect(app.page.locator(".column-table input:checked")).to_have_count(4)
    app.expect_sign("Saved")


def test_a_row_typed_while_the_page_loads_and_a_case_typed_fast(open_app, cancer, slow_server):
    app = open_app(cancer.frame, "/case", model="forest")
    page = app.page
    page.get_by_label("Row", exact=True).fill("12")
    expect(page.locator("#case-neighbours tbody td").first).to_have_text("12")
    page.locator("#case-form .form-control").first.focus()
    typed = ["10", "9", "8", "7", "6.5", "5", "4"]
    for value in typed:
        page.keyboard.press("Control+a")
        page.keyboard.type(value)
        page.keyboard.press("Tab")
        page.keyboard.press("Tab")  # past the lock
    judged = page.locator("#case-neighbours tbody tr").first.locator("td")
    headers = page.locator("#case-neighbours thead th")
    expect(headers.filter(has_text=cancer.features[0])).to_have_count(1)
    first = [header.strip() for header in headers.all_text_contents()].index(cancer.features[0])
    for _ in range(2):
        expect(judged.nth(first + len(typed) - 1)).to_have_text(typed[-1])
        app.settle()
        assert judged.all_inner_texts()[first : first + len(typed)] == typed
        assert [box.input_value() for box in page.locator("#case-form .form-control").all()][: len(typed)] == typed
        page.reload()


def test_a_refused_value_is_marked_and_has_no_answer_beside_it(open_app, penguins, axe):
    app = open_app(penguins.frame, "/case", target="species", model="lda")
    page = app.page
    verdict = app.page.locator("#case-says")
    mass = page.locator("#case-form").get_by_role("textbox", name="body_mass_g")
    k = page.get_by_label("Neighbours (k)")
    page.get_by_label("Row", exact=True).fill("0")
    expect(mass).to_have_value("3750")
    mass.fill("heavy")
    page.locator("#case-form").get_by_role("textbox", name="year").fill("2008")
    expect(mass).to_have_attribute("aria-invalid", "true")
    app.expect_sign("Not saved")
    app.settle()
    expect(mass).to_have_value("heavy")
    expect(verdict).to_have_attribute("data-answer", "withheld")
    assert app.barriers() == []
    app.press("Put the saved value back")
    expect(mass).to_have_value("3750")
    expect(verdict).not_to_have_attribute("data-answer", "withheld")

    app.go("Reliability")
    page.get_by_text("Checks and settings of the maps").click()
    k.fill("")
    expect(k).to_have_accessible_description("“Neighbours (k)” needs a number.")
    expect(page.get_by_test_id("answer")).to_have_attribute("data-answer", "withheld")
    k.fill("4")
    expect(page.locator("#ru-verdict")).to_contain_text("The 4 nearest")
    app.expect_sign("Saved")
    expect(page.locator("[data-answer]")).to_have_count(0)


def test_a_note_survives_a_reload_at_once_and_a_second_tab(open_app, iris, in_this_process, slow_server):
    app = open_app(iris.frame, "/report", model="lda")
    first = app.page
    second = app.page.context.new_page()
    first.get_by_label("Your summary").press_sequentially("Just typed")
    first.reload()
    expect(first.get_by_label("Your summary")).to_have_value("Just typed")

    second.goto(first.url)
    expect(second.get_by_label("Your summary")).to_have_value("Just typed")
    for page in (first, second):
        page.get_by_role("radio", name="Data").check()
    first.get_by_label("Your note on “The data”").fill("From the first tab")
    second.get_by_label("Your note on “The data”").fill("From the second tab")
    second.get_by_label("Written by").fill("Ward 3")
    second.close()
    app.expect_sign("Saved")
    for _ in range(20):  # the closed tab's last words are still on their way
        first.reload()
        if first.get_by_label("Written by").input_value() == "Ward 3":
            break
    expect(first.get_by_label("Written by")).to_have_value("Ward 3")
    for words in ("first", "second"):
        expect(first.get_by_label("Your note on “The data”")).to_have_value(re.compile(f"From the {words} tab"))


def test_edits_wait_for_a_server_that_was_stopped(open_app, iris, tmp_path):
    app = open_app(iris.frame, "/#columns", offline_too=True)
    page = app.page
    app.expect_answer("4 features")
    expect(page.locator(".column-table")).to_be_visible()
    app.settle()
    app.handle.close()
    for name in iris.features[:2]:
        page.get_by_label(f"Use {name} as a feature").click()
    app.expect_sign("Not saved")
    expect(page.locator("#unsaved")).to_contain_text("does not answer. Is it still running? This tab holds 2 changes")
    expect(page.get_by_test_id("answer")).to_have_attribute("data-answer", "withheld")
    page.locator("#navigation").get_by_text("Explore").click()

    again = explore(iris.frame, workspace=tmp_path / "workspace", port=urlsplit(app.url).port, browser=False)
    try:
        app.expect_sign("Saved")
        app.expect_answer("In these 150 rows")
        app.go("Data")
        app.expect_answer("2 features")
        app.settle()
    finally:
        again.close()


def test_a_wrong_header_line_leaves_the_way_back(open_app):
    app = open_app(SAMPLES["penguins"].path, "/")
    page = app.page
    page.get_by_text("Read it another way").click()
    page.get_by_label("Target", exact=True).select_option("sex")
    app.tab("Columns")
    page.get_by_label("Use year as a feature").click()
    app.tab("Summary")
    page.get_by_role("textbox", name="Header on line").fill("3")
    page.keyboard.press("Enter")
    app.press("Undo")
    app.expect_answer("344 rows and 6 features to predict sex")


def test_a_deleted_selection_is_restored(open_app, iris):
    app = open_app(iris.frame)
    app.type_range("petal length (cm)", 0, 2)
    app.press("Saved…")
    app.page.get_by_label("Name", exact=True).fill("short")
    app.page.keyboard.press("Enter")
    app.press("Delete short")
    app.page.reload()
    app.press("Clear")
    for name in ("Saved…", "Restore short", "short"):
        app.press(name)
    app.expect_selected(50)


def test_quick_moves_all_count_and_outlast_a_forgotten_name_and_another_model(open_app, iris, slow_server):
    app = open_app(iris.frame, "/subsets#hand", model="tree")
    page = app.page
    size = app.page.get_by_test_id("subset-size")
    for _ in range(4):
        app.press("Add a step")
    page.get_by_label("Snapshot name").fill("ten")
    for name in ("Keep as snapshot", "Undo move", "Undo move", "Everything", "Forget"):
        app.press(name)
    page.get_by_label("Model", exact=True).select_option("knn")
    page.get_by_text("Other branches", exact=True).click()
    app.press("Go to", page.locator("#subset-branches"))
    expect(size).to_have_text("10")
    expect(page.locator("#subset-history .point")).to_have_count(5)


def test_a_second_edit_of_the_found_rules_keeps_the_first(open_app, iris, slow_server):
    app = open_app(iris.frame, "/rules")
    page = app.page
    rule = app.page.get_by_test_id("rule")
    expect(page.locator('#rules-grid [row-index="0"]')).to_have_attribute("aria-selected", "true")
    page.get_by_label("Name of the rule").fill("first try")
    page.keyboard.press("Enter")
    app.press("As found")
    page.locator('#rules-grid [row-index="1"] [col-id="text"]').click()
    app.press("Delete")
    expect(page.locator("#toast")).to_contain_text("still under “As edited”")
    expect(rule).to_have_count(0)
    app.press("As edited")
    expect(page.locator("#rules-grid")).to_contain_text("first try")


def test_a_score_never_stands_beside_the_model_that_another_tab_has_replaced(open_app, iris, in_this_process):
    app = open_app(iris.frame, "/subsets#hand", model="tree")
    app.settle()
    other = app.page.context.new_page()
    other.goto(app.url)
    other.get_by_label("Model", exact=True).select_option("knn")
    expect(other.locator("#saving")).to_have_text("Saved")
    app.press("Add a step")
    expect(app.page.get_by_label("Model", exact=True)).to_have_value("knn")


def test_a_field_with_the_cursor_in_it_follows_another_tab(open_app, iris):
    app = open_app(iris.frame, "/reliability", model="lda")
    first = app.page
    second = app.page.context.new_page()
    second.goto(first.url)
    for page, k in ((first, "5"), (second, "40")):
        page.get_by_text("Checks and settings of the maps").click()
        page.get_by_label("Neighbours (k)").fill(k)
        expect(page.locator("#ru-verdict")).to_contain_text(f"The {k} nearest")
    first.evaluate("dispatchEvent(new Event('focus'))")
    expect(first.locator("#ru-verdict")).to_contain_text("The 40 nearest")
    expect(first.get_by_label("Neighbours (k)")).to_have_value("40")


def test_a_selected_value_is_still_typed_over_after_another_tab_has_changed_it(open_app, iris):
    app = open_app(iris.frame, "/reliability", model="lda")
    first = app.page
    second = app.page.context.new_page()
    second.goto(first.url)
    for page in (first, second):
        page.get_by_text("Checks and settings of the maps").click()
    app.settle()
    k = first.get_by_label("Neighbours (k)")
    k.press("Control+a")
    second.get_by_label("Neighbours (k)").fill("5")
    expect(second.locator("#ru-verdict")).to_contain_text("The 5 nearest")
    first.evaluate("dispatchEvent(new Event('focus'))")
    expect(k).to_have_value("5")
    first.keyboard.type("7")
    assert k.input_value() == "7"
    expect(first.locator("#ru-verdict")).to_contain_text("The 7 nearest")


def test_a_note_that_arrives_from_another_tab_is_not_typed_over(open_app, iris, in_this_process):
    app = open_app(iris.frame, "/report", model="lda")
    first = app.page
    second = app.page.context.new_page()
    second.goto(first.url)
    app.settle()
    summary = first.get_by_label("Your summary")
    summary.focus()
    second.get_by_label("Your summary").fill("Theirs.")
    expect(second.locator("#saving")).to_have_text("Saved")
    first.evaluate("dispatchEvent(new Event('focus'))")
    expect(summary).to_have_value("Theirs.")
    first.keyboard.type(" Mine.")
    assert summary.input_value() == "Theirs. Mine."


def test_an_answer_that_could_not_be_fetched_is_asked_for_again(open_app, iris):
    app = open_app(iris.frame, "/reliability", model="lda", offline_too=True)
    page = app.page
    verdict = app.page.locator("#ru-verdict")
    expect(verdict).to_contain_text("The 10 nearest")
    page.get_by_text("Checks and settings of the maps").click()
    app.settle()
    page.route("**/_dash-update-component*", lambda route: route.abort("connectionrefused"))
    with page.expect_event("requestfailed", lambda request: "ru-verdict" in request.post_data):
        page.get_by_label("Neighbours (k)").fill("7")
    page.unroute("**/_dash-update-component*")
    expect(verdict).to_contain_text("The 7 nearest")


def test_a_bound_that_was_refused_counts_once_the_other_end_allows_it(open_app):
    frame = pd.DataFrame({"x": list(range(10)) * 9}).assign(y=lambda table: table["x"] < 3)
    app = open_app(frame, "/rules", target="y")
    low = app.page.get_by_label("Lowest x")
    high = app.page.get_by_label("Highest x")
    low.fill("7.5")
    high.focus()
    app.expect_sign("Not saved")
    high.fill("9")
    high.press("Enter")
    expect(app.page.get_by_test_id("rule")).to_contain_text("7.5 ≤ x ≤ 9")
    app.expect_sign("Saved")


def test_a_step_that_waits_for_its_job_outlasts_another_edit_and_leaving(open_app, iris, monkeypatch):
    monkeypatch.setattr(Propose, "is_quick", lambda spec, work: False)
    app = open_app(iris.frame, "/subsets#hand", model="tree")
    app.press("Add a step")
    app.page.get_by_label("Goal 1", exact=True).fill("90")
    app.go("Explore")
    app.expect_sign("Saved")
    assert len(app.handle.subset()) == 7


def test_typing_goes_on_while_the_file_is_read_again(open_app, slow_server):
    app = open_app(SAMPLES["penguins"].path, "/")
    page = app.page
    page.get_by_text("Read it another way").click()
    page.get_by_role("textbox", name="Header on line").fill("1")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type("windows-1252", delay=150)
    page.keyboard.press("Enter")
    expect(page.get_by_title("Undo the change of the reading")).to_be_visible()
    app.settle()
    expect(page.get_by_role("textbox", name="Encoding")).to_be_focused()
    app.go("Explore")
    expect(page.locator(".recipe")).to_contain_text("--header-row 1 --encoding windows-1252")


def test_a_note_for_an_analysis_that_was_deleted_stays_to_be_copied(open_app, iris, in_this_process):
    app = open_app(iris.frame, "/report", model="lda")
    app.expect_answer("8 sections")
    session = app.handle._session
    session.workspace.store.delete(session.state.id)
    app.page.get_by_label("Your summary").fill("A long thought")
    expect(app.page.locator(".problem")).to_contain_text("may have been deleted")
    app.expect_sign("Not saved")
    expect(app.page.get_by_label("Your summary")).to_have_value("A long thought")


def test_a_double_click_makes_one_copy_but_two_steps(open_app, iris):
    app = open_app(iris.frame, "/", model="tree")
    app.page.get_by_role("button", name="Duplicate").dblclick()
    app.expect_answer(r"\(copy\) has")
    expect(app.page.locator(".listed")).to_have_count(1)
    app.go("Subsets")
    app.tab("Workbench")
    app.page.get_by_role("button", name="Add a step").dblclick()
    app.page.get_by_label("Snapshot name").press_sequentially("eight\n")
    expect(app.page.locator("#subset-snapshots")).to_contain_text("eight8")
