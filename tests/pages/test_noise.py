import pytest


@pytest.fixture
def page(tab):
    page = tab("iris", "/noise", "lda")
    for other in ("logistic", "tree"):
        page.fill("Models to compare", {"item": other, "on": False})
    return page


def test_the_last_model_stays_and_the_export_has_what_is_set(page, refused):
    with refused("at least one model"):
        page.fill("Models to compare", {"item": "lda", "on": False})
    page.fill("Levels", "3")
    assert page.press("Export curves")["ddr"].tolist() == [0, 0.5, 1]
    assert "--levels 3" in page.text("Noise-recipe")


def test_features_are_added_and_taken_out_and_wrong_labels_need_none(page):
    for name in ("petal width (cm)", "petal length (cm)"):
        page.fill("Features that get noise", {"item": name, "on": True})
    assert "of the 2 chosen features" in page.text("noise-answer")
    page.press("petal width (cm) ×")
    assert "the variance of petal length (cm)" in page.text("noise-answer")
    page.fill("Noise", "labels")
    assert "training labels' variance" in page.text("noise-answer")
    assert page.field("When")["disabled"]
    page.fill("Noise", "uniform")
    assert "the variance of petal length (cm)" in page.text("noise-answer")


def test_the_slider_reads_the_curve(page):
    page.set("noise-level.value", 0)
    measured = page.text("noise-answer").split()[3]
    assert f"Linear discriminant{measured}against {measured} as measured" in page.text("noise-point")
