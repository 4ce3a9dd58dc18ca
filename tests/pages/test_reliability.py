def test_a_case_is_chosen_changed_and_there_again_on_the_next_visit(tab, refused):
    page = tab("penguins", "/reliability", "lda")
    assert page.text("ru-verdict").count(f"Row {page.field('Row')['value']} (unseen)") == 1
    page.fill("Row", "0")
    assert "Row 0 (trained on): the model says Adelie" in page.text("ru-verdict")
    with refused("from 0 to 343"):
        page.fill("Row", "344")
    with refused("body_mass_g: "):
        page.fill("body_mass_g", "heavy")
    page.fill("body_mass_g", "9000")
    page.fill("island", "dream")
    again = tab("penguins", "/reliability")
    assert [again.field(name)["value"] for name in ("Row", "body_mass_g", "island")] == ["", "9000", "dream"]
    assert "Row 0, changed" in again.text("ru-verdict")
    assert "Did you mean “Dream”?" in again.text("ru-verdict")
    again.press("Start from a typical case")
    assert "A typical case: the model says" in again.text("ru-verdict")


def test_settings_and_the_advice_on_them_reach_the_verdict(tab):
    page = tab("iris", "/reliability", "lda")
    page.fill("Neighbours (k)", "3")
    assert "the 3 nearest" in page.text("ru-verdict")
    page.press("Suggest settings")
    advised = page.text("tuning-advice").split()[5]
    page.press("Use these")
    assert page.field("Neighbours (k)")["value"] == advised != "3"
    assert f"the {advised} nearest" in page.text("ru-verdict")


def test_every_kind_of_map(tab):
    page = tab("iris", "/reliability", "lda")
    for mode, caption in {
        "slice": "True scores in all 4",
        "projection": "flattened by PCA",
        "alone": "only these",
    }.items():
        page.set("ru-mode.value", mode)
        for layer in ("conformal", "errors", "coverage"):
            page.set("ru-layer-0.value", layer)
            assert page["ru-map-0"]["figure"]["data"]
        assert caption in page.text("ru-caption")


def test_many_cases_are_selected_uploaded_exported_and_forgotten(tab, iris):
    page = tab("iris", "/reliability", "lda")
    warned = int(page.text("ru-answer").split()[0])
    page.press("Select those with a warning")
    assert len(page["ru-many"]["rowData"]) == warned
    page.upload(iris.X[:3].assign(**{"petal width (cm)": [0.2, 40, 0.2]}))
    assert page["ru-many"]["rowData"][0]["row"] == page.press("Export scores")["radius"].idxmax() == 1
    page.press("Forget the file")
    assert "the 60 unseen cases" in page.text("many-words")


def test_a_subset_too_small_shows_no_answer_and_leaves_the_way_back(tab):
    tab("iris", "/subsets", "lda").press("Empty")
    page = tab("iris", "/reliability")
    page.fill("Trained on", "subset")
    assert "The subset is too small" in page["ru-answer-status"]["data-config"]
    assert (page.headline[:13], page.text("ru-verdict")) == ("No answer yet", "")
    page.fill("Trained on", "pool")
    assert "unseen cases" in page.text("ru-answer")
