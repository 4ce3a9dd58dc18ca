import re

from playwright.sync_api import expect


def test_a_clicked_row_is_explained_changed_locked_and_printed(open_app, penguins, axe, in_this_process):
    app = open_app(penguins.frame, target="sex", model="logistic")
    page = app.page
    page.locator('#row-grid [row-index="4"] [col-id="row"]').click()
    app.press("Explain this case")
    app.expect_answer(r"^Row 4: the model predicts female")
    changes = page.locator("#case-changes")
    expect(changes).to_contain_text("The model would predict male")
    expect(page.locator("#case-retraining")).to_contain_text("of the 11 refits")
    assert app.box(page.locator(".case-screen"))["height"] < 620
    app.expect_no_barriers()

    page.get_by_role("checkbox", name="Lock body_mass_g").check()
    expect(changes).to_contain_text("Locked: body_mass_g.")
    expect(changes).not_to_contain_text("body_mass_g:")
    app.press("Try it: change 1")
    app.expect_answer(r"^Row 4, changed: the model predicts male")

    page.get_by_label("Measured feature").select_option("body_mass_g")
    page.get_by_label("Error of body_mass_g").fill("400")
    expect(page.locator("#case-measurement")).to_contain_text("most worth measuring again is body_mass_g")

    page.get_by_role("combobox", name="island").select_option("a new category")
    for card in ("#case-says", "#case-support"):
        expect(page.locator(card).locator(".verdict.danger")).to_contain_text("no training case has island")
    app.settle()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1

    page.locator("#case-neighbours tbody button").first.click()
    app.expect_answer(r"^Row \d+:")
    row = page.get_by_label("Row", exact=True).input_value()
    app.go("Reliability")
    expect(page.locator("#ru-verdict")).to_contain_text(f"Row {row}:")
    page.get_by_role("link", name="Explain this case").click()
    app.expect_answer(f"^Row {row}:")
