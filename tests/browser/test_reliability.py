import pandas as pd
from playwright.sync_api import expect


def test_enter_a_case_see_every_map_score_a_file_and_tune(open_app, penguins, write):
    app = open_app(penguins.frame, "/reliability", target="species", model="logistic")
    page, verdict, form = app.page, app.page.locator("#ru-verdict"), app.page.locator("#ru-form")
    expect(verdict).to_contain_text("(unseen)")
    page.get_by_label("Row", exact=True).fill("0")
    expect(verdict).to_contain_text("Row 0 (trained on): the model says Adelie")
    expect(verdict).to_contain_text("agree: 10 are Adelie.")
    for name, value, said in [
        ("body_mass_g", "9000", "outside the training range"),
        ("island", "dream", "Did you mean “Dream”?"),
        ("island", "<b>Atlantis</b>", "No training case has island “<b>Atlantis</b>”"),
    ]:
        form.get_by_label(name).fill(value)
        page.keyboard.press("Enter")
        expect(verdict).to_contain_text(said)
    expect(verdict).to_contain_text("differs from them most in body_mass_g (9000;")
    page.get_by_label("Do not rely from strongRU").fill("0")
    expect(verdict.locator(".verdict")).to_have_text("Do not rely on this prediction")

    for place, layer in enumerate(["conformal", "entropy", "coverage"]):
        page.get_by_label(f"Map {place + 1}").select_option(layer)
    for mode, caption in {"slice": "True scores in all", "projection": "flattened by PCA"}.items():
        page.get_by_label("Show").select_option(mode)
        expect(page.locator("#ru-caption")).to_contain_text(caption)

    new = penguins.X[:3].assign(bill_length_mm=[39, 400, 40]).iloc[:, ::-1]
    page.locator("#many input[type=file]").set_input_files(write(new.to_csv(index=False), "new.csv"))
    expect(page.locator("#many-words")).to_contain_text("3 cases in new.csv")
    page.locator('#ru-many [row-index="0"] [col-id="verdict"]').click()
    expect(verdict).to_contain_text("Row 1 of new.csv")
    with page.expect_download() as started:
        page.get_by_role("button", name="Export scores").click()
    scores = pd.read_csv(started.value.path())
    assert (scores["radius"].idxmax(), scores["prediction"][0]) == (1, "Adelie")

    app.press("Suggest settings")
    suggested = page.locator("#tuning-advice .lead-in").inner_text().split()[5]
    app.press("Use these")
    expect(verdict).to_contain_text(f"the {suggested} nearest")
