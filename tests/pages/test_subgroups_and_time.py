"""The Subgroups tab, the periods of new data, and both in the report."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from surelens.core.analysis.data.library import open_file
from surelens.core.analysis.model.settings import KEY
from surelens.core.analysis.shared.selection import selected
from surelens.core.reading.options import Reading
from surelens.core.tables.choices import Choices


def patients(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"sex": rng.choice(["f", "m"], rows), "age": rng.integers(20, 90, rows)})
    frame["marker"] = rng.normal(size=rows).round(3)
    frame["site"] = np.where(np.arange(rows) < 3, "Tinyville", rng.choice(["east", "west"], rows))
    frame["seen"] = (pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(90, size=rows), "D")).astype("str")
    chance = expit(frame["marker"] + np.where(frame["sex"] == "f", 1, -2))
    return frame.assign(ill=np.where(rng.random(rows) < chance, "yes", "no"))


@pytest.fixture
def analysis(workspace, write):
    path = write(patients(500, 0).to_csv(index=False))
    return open_file(workspace, path, path.name, Reading(), Choices("ill", model="logistic"))


def chosen(page):
    return np.flatnonzero(selected(page.workspace, page.analysis, page["selection"]["data"])).tolist()


def test_columns_and_bands_are_kept_and_a_subgroup_or_a_period_is_a_selection(tab, analysis, refused):
    frame = patients(500, 0)
    page = tab(analysis, "/model#subgroups")
    assert page.text("model-levels").startswith("The largest real gap between subgroups is in sensitivity: ")
    assert "Manual review" in page.text("model-levels")
    page.fill("Cut age at", "40, 65")
    with refused("must rise"):
        page.fill("Cut age at", "65, 40")
    page.press("sex ×")
    page.fill("By", {"item": "marker", "on": True})

    page = tab(page.analysis, "/model#subgroups")
    assert page.text("model-by") == "age ×site ×marker ×By"
    assert page.field("Cut age at")["value"] == "40, 65"
    page.press("65 and over")
    assert chosen(page) == np.flatnonzero(frame["age"] >= 65).tolist()
    assert page.field("Period")["value"] == "seen"
    page.press("2024-02")
    assert chosen(page) == np.flatnonzero(frame["seen"].str[:7] == "2024-02").tolist()
    page.fill("Period", "")
    assert page.text("model-periods").startswith("Choose a column")


def test_the_one_column_that_an_earlier_format_stored_opens(tab, analysis, workspace):
    workspace.store.set_state(analysis.id, KEY, {"by": "site"})
    page = tab(analysis, "/model#subgroups")
    assert page.text("model-levels").startswith("No gap in performance by site is larger than chance explains.")
    page.fill("By", {"item": "sex", "on": True})
    assert page.text("model-by") == "site ×sex ×By"


def test_new_data_is_followed_and_the_report_names_no_small_subgroup_or_day(tab, analysis):
    page = tab(analysis, "/reliability#many")
    assert page.text("new-periods") == ""
    page.upload(patients(300, 1).drop(columns="ill").assign(seen=np.resize(["2024-06-03", "2024-06-04"], 300)))
    for words in ("2024-06-03", "2 days without targets", "Expected error (estimate)"):
        assert words in page.text("new-periods")
    assert "Tinyville" in tab(analysis, "/model#subgroups").text("model-levels")

    report = tab(page.analysis, "/report")
    model = report.text("report-subgroups-body")
    first_page = report.text("report-overview-body")
    assert "SubgroupsThe largest real gap" in first_page
    assert "Over timePerformance" in first_page
    for words in ("The largest real gap between subgroups", "Subgroups by site", "Over time", "2024-02"):
        assert words in model
    assert "Tinyville" not in model
    reliability = report.text("report-reliability-body")
    assert "day 2" in reliability
    assert "2024-06-03" not in reliability
