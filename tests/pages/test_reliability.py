import re

import numpy as np
import pandas as pd
import pytest

from surelens.cli import main
from surelens.core.analysis.calibration import export
from surelens.core.analysis.reliability.scores import Reliability


def test_settings_and_the_advice_on_them_reach_the_verdict(tab):
    page = tab("iris", "/reliability", "lda")
    page.fill("Neighbours (k)", "3")
    assert "The 3 nearest" in page.text("ru-verdict")
    page.press("Suggest settings")
    advised = page.text("tuning-advice").split()[5]
    page.press("Use these")
    assert page.field("Neighbours (k)")["value"] == advised != "3"
    assert f"The {advised} nearest" in page.text("ru-verdict")


def test_every_kind_of_map(tab):
    page = tab("iris", "/reliability", "lda")
    for mode, caption in {
        "slice": "The scores use all 4",
        "projection": "projected by PCA",
        "alone": "only these",
    }.items():
        page.set("ru-mode.value", mode)
        for layer in ("conformal", "errors", "coverage"):
            page.set("ru-layer-0.value", layer)
            assert page["ru-map-0"]["figure"]["data"]
        assert caption in page.text("ru-caption")


def test_new_cases_are_uploaded_listed_exported_set_beside_the_old_and_forgotten(tab, iris):
    page = tab("iris", "/reliability", "lda")
    page.set("ru-tab.value", "many")
    page.press("Select the rows for review")
    assert len(page["ru-many"]["rowData"]) == int(page.headline.split()[0])
    page.set("selection.data", [])
    page.upload(iris.X[:5].assign(**{"petal width (cm)": [0.2, 40, "wide", None, 0.2]}))
    exported = page.press("Export verdicts")
    assert exported["outside"].tolist() == exported["refer"].tolist() == [False, True, True, True, False]
    assert exported["row"].tolist() == [0, 1, 2, 3, 4]
    assert {row["row"] for row in page["ru-many"]["rowData"][:3]} == {1, 2, 3}
    assert "Of 5 rows in more.csv, 3 (60%) go to manual review" in page.text("new-data")
    for row in (1, 2, 3):
        page.send({"operation": "reliability.choose_listed", "topic": "case", "arguments": {"row": row}})
        assert page.text("ru-verdict").startswith(
            f"{exported['reason'][row]} It goes to manual review.Row {row} of more.csv"
        )
    assert "New cases: more.csv" in tab(page.analysis, "/report").text("report-reliability-body")
    both = tab(page.analysis, "/reliability")
    both.set("ru-tab.value", "many")
    both.press("Explore old and new together")
    assert both.analysis.table.y.value_counts().to_dict() == {"old": 150, "new": 5}
    assert both.analysis.table.features == iris.features
    page.press("Forget the file")
    assert len(page["ru-many"]["rowData"]) == 150


def test_a_policy_is_kept_and_holds_on_the_page_in_the_report_and_in_the_command(tab, refused, tmp_path, capsys):
    page = tab("breast_cancer", "/reliability", "logistic")
    page.set("ru-tab.value", "referral")
    assert page.field("Review budget, % of cases")["value"] == "10"
    with refused("from 0 to 100"):
        page.fill("Review budget, % of cases", "130")
    with refused("for 3%, type 3"):
        page.fill("Or an error guarantee: highest error rate, %", "0.03")
    page.fill("Or an error guarantee: highest error rate, %", "0,1%")
    assert page.field("Or an error guarantee: highest error rate, %")["value"] == "0.1%"
    assert page.headline.startswith("The error guarantee cannot be given, so all")
    assert page.field("Review budget, % of cases")["value"] == ""
    page.fill("Review budget, % of cases", "")  # leaving the empty field changes nothing
    assert "The lowest error that they can guarantee is" in page.text("ru-policy")
    page.fill("Review budget, % of cases", "30")
    assert page.field("Or an error guarantee: highest error rate, %")["value"] == ""
    assert 0.25 < int(page.headline.split()[0]) / len(page.analysis.cells) < 0.31
    report = tab(page.analysis, "/report").text("report-reliability-body")
    assert page.headline in report and "The review budget is 30%" in report

    new = page.analysis.cells[::5]
    page.upload(new)
    new.to_csv(tmp_path / "new.csv", index=False)
    with (tmp_path / "a.surelens").open("wb") as file:
        export(page.workspace, page.analysis, file)
    assert (
        main(["score", str(tmp_path / "a.surelens"), str(tmp_path / "new.csv"), "--out", str(tmp_path / "o.csv")]) == 0
    )
    assert page.headline in capsys.readouterr().out
    written = pd.read_csv(tmp_path / "o.csv")
    pd.testing.assert_frame_equal(page.press("Export verdicts")[written.columns], written)
    for row in (int(written["risk"].mask(written["outside"]).idxmax()), int(written["risk"].idxmin())):
        page.send({"operation": "reliability.choose_listed", "topic": "case", "arguments": {"row": row}})
        assert ("It goes to manual review" in page.text("ru-verdict")) == written["refer"][row]
        shown = re.match(r"The chance of error is (?:below )?([\d.]+)%", page.text("ru-verdict"))[1]
        assert float(shown) == pytest.approx(100 * written["risk"][row], abs=1)


def test_a_number_gets_an_interval_and_a_guarantee_in_its_units(tab):
    page = tab("diamonds", "/reliability", "linear")
    assert re.search(r"the model predicts [\d,.-]+ for .+ \(90% prediction interval ", page.text("ru-verdict"))
    page.set("ru-tab.value", "referral")
    page.fill("Or an error guarantee: highest mean error", "600")
    assert "The guarantee holds on the cross-validated" in page.text("ru-policy")
    other = page.workspace.store.change(page.analysis.id, target="carat")
    assert Reliability(page.workspace, other).referral.refer == 0.1


def test_a_close_tally_of_neighbours_is_called_disagreement(tab, analyse):
    rng = np.random.default_rng(0)
    page = tab(analyse(pd.DataFrame({"x": rng.random(200), "y": rng.choice(list("abc"), 200)})), "/reliability", "lda")
    for row in range(12):
        page.fill("Row", str(row))
        words, most = re.search(r"nearest cases ([a-z ]+): (\d+)", page.text("ru-verdict")).groups()
        assert words.startswith("disagree") == (int(most) < 8)


def test_a_subsets_verdicts_leave_the_held_out_rows_alone(tab):
    tab("penguins", "/subsets", "lda").press("Everything")
    page = tab("penguins", "/reliability")
    page.fill("Trained on", "subset")
    assert "validation rows" in page.headline
    assert page.press("Export verdicts")["row"].tolist() == page.analysis.split.stop.tolist()


def test_a_subset_too_small_shows_no_answer_and_leaves_the_way_back(tab):
    tab("iris", "/subsets", "lda").press("Empty")
    page = tab("iris", "/reliability")
    page.fill("Trained on", "subset")
    assert "The subset is too small" in page["ru-answer-status"]["data-config"]
    assert (page.headline[:13], page.text("ru-verdict")) == ("No answer yet", "")
    page.fill("Trained on", "pool")
    assert "150 cross-validated" in page.text("ru-answer")


def test_a_row_is_named_with_the_users_id(tab, analyse, iris):
    table = iris.frame.assign(sample_id=[f"S{row:03}" for row in range(150)])
    page = tab(analyse(table[["sample_id", *iris.frame]]), "/reliability", "lda")
    page.fill("Row", "7")
    assert "Row 7 (sample_id S007)" in page.text("ru-verdict")
    page.set("ru-tab.value", "many")
    assert {row["row"]: row["own_id"] for row in page["ru-many"]["rowData"]} == table["sample_id"].to_dict()


def test_the_checks_of_the_maps_wait_until_they_are_unfolded(tab):
    page = tab("penguins", "/reliability", "lda")
    assert page.text("proof-table") == ""
    page.set("ru-checks.n_clicks", 1)
    weak_ru = Reliability(page.workspace, page.analysis).evaluations()["weak_ru"]
    assert f"(weakRU){weak_ru.auroc:.2f}" in page.text("proof-table")


def test_the_figures_by_class_name_the_classes_as_the_rest_of_the_page_does(tab, analyse, iris):
    table = iris.X.assign(large=(iris.X.iloc[:, 0] > 5.8).astype(int))
    page = tab(analyse(table, target="large"), "/reliability", "lda")
    page.set("ru-tab.value", "referral")
    for name, count in zip(page.analysis.class_names, np.bincount(table["large"]), strict=True):
        assert f"{name}{count}" in page.text("ru-policy")
