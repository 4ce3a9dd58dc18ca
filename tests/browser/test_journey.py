import re

from playwright.sync_api import expect

from surelens.core.tables.samples import SAMPLES


def test_an_upload_and_one_selection_across_the_pages(open_app, penguins, write, axe):
    app = open_app(SAMPLES["iris"].path, "/")
    page = app.page
    page.locator("#data-open input[type=file]").set_input_files(
        write(penguins.frame.to_csv(index=False, sep=";"), "birds.csv")
    )
    app.expect_answer("birds.csv has 344 rows")
    page.get_by_label("Target", exact=True).select_option(label="sex")
    app.expect_answer("to predict sex, one of 2 classes")
    app.expect_no_barriers()

    app.go("Explore")
    app.view("heatmap")
    app.view("scatter", "pca")
    app.type_range("body_mass_g", 5000, 7000)
    heavy = int((penguins.frame["body_mass_g"] >= 5000).sum())
    app.expect_selected(heavy)
    app.expect_no_barriers()

    app.go("Reliability")
    app.expect_answer("cross-validated rows")
    app.expect_selected(heavy)
    page.get_by_label("Row", exact=True).fill("12")
    expect(page.locator("#ru-verdict")).to_contain_text("Row 12: the model")
    app.drag(page.locator("#ru-map-0 .nsewdrag"), (0.02, 0.04))
    expect(page.locator("#ru-verdict")).to_contain_text("Row 12, changed")

    app.go("Subsets")
    app.tab("Workbench")
    size = page.get_by_test_id("subset-size")
    before = int(size.inner_text())
    app.press("Add selected")
    expect(page.locator("#subset-words")).to_contain_text("from the selection")
    assert before < int(size.inner_text()) < before + heavy

    app.go("Rules")
    app.expect_answer("rules have an accuracy of")
    page.locator('#rules-grid [row-index="1"] [col-id="text"]').click()
    decided = page.locator('[row-index="1"] [col-id="decided"]').inner_text().removeprefix("only ").split()[0]
    expect(page.locator("#rules-detail")).to_contain_text(f"It decides {decided} of the training rows")
    expect(page.locator("#rule-meter")).to_contain_text("The selection has")


def test_a_file_that_is_no_table_is_refused_and_the_open_one_stays(open_app, write):
    app = open_app(SAMPLES["iris"].path, "/")
    app.page.locator("#data-open input[type=file]").set_input_files(write(b"", "empty.csv"))
    expect(app.page.locator(".problem")).to_contain_text("empty")
    app.expect_answer("150 rows")


def test_a_regression_sample_works_on_every_page(open_app):
    app = open_app(SAMPLES["iris"].path, "/")
    app.page.get_by_text("Samples, and the tour").click()
    app.page.get_by_role("button", name=re.compile("^Diamonds")).click()
    app.expect_answer("to predict price, a number from")
    app.page.get_by_label("Model", exact=True).select_option("linear")
    expect(app.page.get_by_label("Model", exact=True)).to_have_value("linear")
    answers = {
        "Explore": "most predictive of price",
        "Reliability": "mean absolute error",
        "Subsets": "are enough for R²",
        "Rules": "rules have an accuracy of",
    }
    for title, answer in answers.items():
        app.go(title)
        app.expect_answer(answer)
        if title == "Subsets":
            app.tab("Workbench")
        app.view("parcoords")


def test_a_job_can_be_cancelled_and_run_again(open_app):
    app = open_app(SAMPLES["digits"].path, "/noise", model="mlp")
    progress = app.box(app.page.locator(".job-panel .job").first)
    last_link = app.box(app.page.locator("#navigation a").last)
    assert progress["x"] >= last_link["x"] + last_link["width"]
    overflow = app.page.locator(".job-panel .job").first.evaluate(
        """job => {
            job.querySelector("[role=status]").textContent = "A job with a very long title. ".repeat(9);
            return [job.scrollWidth - job.clientWidth, job.scrollHeight - job.clientHeight];
        }"""
    )
    assert overflow == [0, 0]
    app.press("Cancel")
    app.expect_answer("No answer yet")
    app.press("Run again")
    app.expect_answer("Computing")
    expect(app.page.get_by_role("button", name="Cancel")).to_be_visible()
