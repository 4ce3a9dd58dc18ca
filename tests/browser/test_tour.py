import re

from playwright.sync_api import expect

from surelens.core.tables.samples import SAMPLES


def test_the_tour_by_keyboard_from_the_start_page_to_a_report_that_opens_offline(open_app, chromium, axe, tmp_path):
    app = open_app(SAMPLES["iris"].path, "/")
    page = app.page
    bar = app.page.get_by_role("complementary", name="Guided tour")

    def key(role, name):
        page.get_by_role(role, name=name, exact=True).press("Enter")

    app.expect_answer("150 rows")
    for pressed in ("Tab", "Enter", "Tab"):  # past the navigation
        page.keyboard.press(pressed)
    expect(page.get_by_role("radio", name="Summary")).to_be_focused()
    page.get_by_text("Samples, and the tour").press("Enter")
    key("button", "Take the tour")
    expect(bar).to_contain_text("Stop 1 of 6")
    app.expect_answer("has an AUC of")
    app.expect_no_barriers()
    key("button", "Show the threshold")
    expect(page.locator("#model-cutoff")).to_contain_text("Per 1,000 rows")

    key("link", "Next")
    expect(page.locator("#ru-verdict")).to_contain_text("It goes to manual review")
    key("button", "Show a typical biopsy")
    expect(page.locator("#ru-verdict")).to_contain_text("It does not go to manual review")
    app.expect_no_barriers()

    page.get_by_role("radio", name="RU maps").focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#many-listing")).to_contain_text("cross-validated")
    page.get_by_role("button", name="Export verdicts").focus()
    for pressed in ("Tab", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(pressed)
    second = page.locator('#ru-many [row-index="1"] [col-id="row"]').inner_text()
    expect(page.locator("#ru-verdict")).to_contain_text(re.compile(rf"Row {second}\b"))
    page.keyboard.press("Tab")
    expect(page.locator("#ru-many :focus")).to_have_count(0)

    key("link", "Next")
    app.expect_answer("variance is noise")
    expect(bar.get_by_role("link", name="Next")).to_be_focused()
    expect(page.locator("#noise-areas .point")).to_have_count(3)
    key("button", "Turn the noise up to 80%")
    expect(page.locator("#noise-dial")).to_have_attribute("data-shown", "level=0.2&noise=gaussian")
    app.expect_no_barriers()
    expect(page.locator(".recipe")).to_contain_text("--draws 3")
    app.tab("Curves")
    page.get_by_label("Hyperblock rules").press("Tab")
    expect(page.get_by_label("Features that get noise")).to_be_focused()

    key("link", "Next")
    app.expect_answer(r"^With [a-z ]+, about \d+ random rows .* or \d+% of the training set")
    key("button", "Grow the subset")
    expect(page.locator("#subset-tiles")).to_contain_text("Meets the goal")
    subset_size = page.get_by_test_id("subset-size").inner_text()
    app.expect_no_barriers()

    key("link", "Next")
    app.expect_answer("rules have an accuracy of")
    key("button", "Show rule 2")
    expect(page.locator('#rules-grid [row-index="1"]')).to_have_attribute("aria-selected", "true")
    app.expect_no_barriers()

    key("link", "Next")
    app.expect_answer("8 sections, your notes, and no individual rows")
    app.expect_no_barriers()
    key("button", "Go to your summary")
    page.keyboard.type("Typed <b>just</b> now")
    saved = app.download("Download the report").rename(tmp_path / "report.html")
    app.reload()
    expect(page.get_by_label("Your summary")).to_have_value("Typed <b>just</b> now")
    key("button", "End the tour")
    expect(bar).to_have_count(0)

    with chromium.new_context(offline=True, viewport={"width": 1366, "height": 768}) as context:
        report = type(app)(context.new_page(), None)
        requests = []
        report.page.on("request", lambda request: requests.append(request.url))
        report.page.on("pageerror", lambda error: requests.append(error.message))
        report.page.goto(saved.as_uri())
        expect(report.page.locator(".note")).to_contain_text("Typed <b>just</b> now")
        assert report.page.locator("header").bounding_box()["height"] < 1000  # one A4 sheet
        expect(report.page.locator("[data-figure] .cartesianlayer")).to_have_count(17)
        present = report.page.locator("#report-subsets tr", has_text="The present subset")
        expect(present.locator("td").nth(1)).to_have_text(subset_size)
        assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [saved.as_uri()]
        assert report.barriers() == []
        assert 6 <= len(re.findall(rb"/Type /Page\b", report.page.pdf(format="A4"))) <= 13
