import pandas as pd
from playwright.sync_api import expect


def test_choose_a_case_see_every_map_score_a_file_and_tune(open_app, penguins, write, axe):
    app = open_app(penguins.frame, "/reliability", target="species", model="logistic")
    page = app.page
    verdict = app.page.locator("#ru-verdict")
    expect(verdict).to_contain_text(": the model predicts")
    page.get_by_label("Row", exact=True).fill("0")
    expect(verdict).to_contain_text("Row 0: the model predicts Adelie")
    expect(verdict).to_contain_text("cases agree: 10 are Adelie.")

    for place, layer in enumerate(["conformal", "entropy", "coverage"]):
        page.get_by_label(f"Map {place + 1}").select_option(layer)
    for mode, caption in {"slice": "The scores use all", "projection": "projected by PCA"}.items():
        page.get_by_label("Show").select_option(mode)
        expect(page.locator("#ru-caption")).to_contain_text(caption)
        expect(page.locator("#ru-classes")).to_be_visible(visible=mode == "slice")

    page.get_by_role("radio", name="Manual review").click()
    page.get_by_label("Review budget, % of cases").fill("25")
    page.keyboard.press("Enter")
    expect(page.locator("#ru-policy")).to_contain_text("The review budget is 25%")
    expect(page.locator("#ru-curves .scatterlayer .trace")).to_have_count(5)
    app.settle()
    app.press("Select the rows for review")
    app.expect_selected(int(page.get_by_test_id("answer").inner_text().split()[0]))
    app.expect_no_barriers()
    app.press("Clear")

    page.get_by_role("radio", name="New data").click()
    new = penguins.X[:3].assign(bill_length_mm=[39, 400, 40]).iloc[:, ::-1]
    page.locator("#new input[type=file]").set_input_files(write(new.to_csv(index=False), "new.csv"))
    expect(page.locator("#many-listing")).to_contain_text("rows of new.csv (3)")
    page.locator('#ru-many [row-index="0"] [col-id="verdict"]').click()
    expect(verdict).to_contain_text("Row 1 of new.csv")
    with page.expect_download() as started:
        page.get_by_role("button", name="Export verdicts").click()
    scores = pd.read_csv(started.value.path())
    assert (scores["outside"].tolist(), scores["prediction"][0]) == ([False, True, False], "Adelie")
    app.expect_no_barriers()

    page.get_by_role("radio", name="RU maps").click()
    page.locator(".map-checks").evaluate("checks => checks.open = false")  # the search for barriers unfolded them
    page.get_by_text("Checks and settings of the maps").click()
    expect(page.locator("#proof-table")).to_contain_text("AUC for finding errors")
    app.press("Suggest settings")
    suggested = page.locator("#tuning-advice .lead-in").inner_text().split()[5]
    app.press("Use these")
    page.get_by_label("Row", exact=True).fill("0")
    expect(verdict).to_contain_text(f"The {suggested} nearest")
    page.get_by_role("radio", name="New data").click()
    app.press("Explore old and new together")
    expect(app.view("parcoords")).to_contain_text("old or new")
