import json
import re

import numpy as np
import pandas as pd
import pytest

from surelens.core import Analysis, HyperblockClassifier
from surelens.core.analysis.shared.rows import cell_texts
from surelens.core.hyperblocks.blocks import Block, condition
from surelens.core.tables.display import typed_date


@pytest.fixture
def admissions():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(400) // 4, "D")
    frame = pd.DataFrame({"adm": days.strftime("%d.%m.%Y"), "sx": np.arange(400) % 2, "bp": rng.normal(size=400)})
    return frame.assign(y=((days >= "2023-02-15") & (frame["sx"] == 1)).astype(int))


@pytest.fixture
def analysis(analyse, admissions):
    return analyse(admissions, target="y", kinds={"adm": "numeric"})


def rules(page):
    return [(row["text"], row["label"]) for row in page["rules-grid"]["rowData"]]


def name(page, column, title, values):
    page.set("data-column.value", f"column:{column}")
    page.fill(f"Show {column} as", title)
    for value, shown in values.items():
        page.fill(f"Show {value} in {column} as", shown)


def test_names_are_shown_but_change_no_work_and_no_export(tab, workspace, analysis, refused, tmp_path):
    page = tab(analysis, "/rules")
    page.fill("Lowest adm", "2023-03-01")
    assert rules(page)[0] == ("adm ≥ 2023-03-01 AND sx is 1", "y = 1")
    workspace.store.change(analysis.id, positive="0")
    exports = [page.press(form) for form in ("SQL", "JSON", "pandas", "Text")]

    data = tab(analysis, "/#columns")
    name(data, "sx", "Sex", {"0": "male", "1": "female"})
    name(data, "y", "Outcome", {"0": "home", "1": "readmitted"})
    with refused("already shown as 'home'"):
        data.fill("Show 1 in y as", "home")
    with refused("already shown as 'bp'"):
        data.fill("Show y as", "bp")
    assert "2023-01-01 to 2023-04-10" in data.text("data-columns")
    assert (data.analysis.revision, data.analysis.positive) == (analysis.revision, "0")

    page = tab(analysis, "/rules")
    assert rules(page)[0] == ("adm ≥ 2023-03-01 AND Sex is female", "readmitted")
    assert [page.press(form) for form in ("SQL", "JSON", "pandas", "Text")] == exports
    axes = page.client.get(f"/_surelens/{analysis.id}/{analysis.revision}/table").json["axes"]
    assert [(axis["name"], axis["date"]) for axis in axes] == [
        ("adm", True),
        ("Sex", False),
        ("bp", False),
        ("Outcome", False),
    ]
    assert (axes[1]["flagNames"], axes[3]["levels"]) == (["male", "female"], ["home", "readmitted"])
    model = tab(analysis, "/model")
    assert "home" in model.text("model-scores")
    assert set(model.press("Export predictions").filter(like="prediction").iloc[:, 0]) == {0, 1}

    (tmp_path / "saved.surelens").write_bytes(data.press("Export"))
    Analysis.load(tmp_path / "saved.surelens").report(tmp_path / "report.html", skipped=["noise", "subsets"])
    report = (tmp_path / "report.html").read_text()
    for words in (
        "a model of Outcome",
        "Sex (sx)",
        "adm ≥ 2023-03-01 and Sex is female",
        "2023-02 (2023-01 to 2023-03)",
    ):
        assert words in report

    data.fill("Show y as", "")
    assert data.analysis.choices.column_names == {"sx": "Sex"}


def test_dates_are_typed_as_dates(tab, analysis, refused):
    page = tab(analysis, "/rules")
    with refused("'2023' is not a date"):
        page.fill("Lowest adm", "2023")
    page.fill("Highest adm", "2023-03-31")
    assert page.field("Highest adm")["value"] == "2023-03-31"
    assert json.loads(page.press("JSON"))["blocks"][0]["bounds"]["adm"][1] == 19447

    page = tab(analysis, "/case")
    page.fill("Row", "0")
    assert page.field("adm")["value"] == "2023-01-01"
    page.fill("adm", "2031-05-06")
    assert page.field("adm")["value"] == "2031-05-06"


@pytest.mark.parametrize(
    ("unit", "bounds", "words"),
    [
        ("day", [19000.5, 19003.5], "2022-01-09 ≤ d ≤ 2022-01-11"),
        ("day", [None, -1.5], "d ≤ 1969-12-30"),
        ("second", [19000.5, 19001], "2022-01-08 12:00:00 ≤ d ≤ 2022-01-09 00:00:00"),
        ("second", [None, typed_date("2022-01-08", whole_day=True)], "d ≤ 2022-01-08 23:59:59"),
    ],
)
def test_a_bound_names_the_last_date_that_passes(unit, bounds, words):
    assert condition(Block(None, {"d": bounds}, {}, dates={"d": unit})) == words


def test_the_classifier_writes_dates_too():
    X = pd.DataFrame({"d": pd.date_range("2024-01-01", periods=60)})
    blocks = HyperblockClassifier().fit(X, X["d"] >= "2024-02-01").blocks_
    assert sorted(map(condition, blocks)) == ["d ≤ 2024-01-31", "d ≥ 2024-02-01"]


@pytest.mark.parametrize(("path", "card"), [("/noise", "noise-answer"), ("/subsets", "subset-proposals")])
def test_a_class_that_is_named_after_the_work_is_named_in_its_results(tab, workspace, analysis, path, card):
    assert re.search("class [01]", tab(analysis, path).text(card))
    workspace.store.change(analysis.id, value_names={"y": {"0": "home", "1": "readmitted"}})
    text = tab(analysis, path).text(card)
    assert re.search("“(home|readmitted)”", text)
    assert "class 1" not in text


def test_listed_rows_and_a_jobs_text_show_the_names(workspace, analysis):
    workspace.store.change(analysis.id, value_names={"y": {"0": "1", "1": "0"}, "sx": {"1": "female"}})
    named = workspace.analysis(analysis.id)
    assert [row[1] for row in cell_texts(named, np.arange(2))] == ["0", "female"]
    assert [row[1] for row in cell_texts(named, np.arange(2), named=False)] == ["0", "1"]
    assert named.cases.with_class_names("class 1, class 0. class 10") == "class 0, class 1. class 10"
