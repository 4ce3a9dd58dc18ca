import io
import re

import numpy as np
import pandas as pd
import pytest

from surelens.core.analysis.calibration import export
from surelens.core.analysis.data import library
from surelens.core.analysis.shared.selection import kept_selection, selected
from surelens.core.analysis.shared.training import subset_of
from surelens.core.analysis.subsets.workbench import Workbench
from surelens.core.reading.options import Reading
from surelens.core.tables.choices import Choices
from surelens.core.tables.samples import SAMPLES
from surelens.core.tables.split_rule import SplitRule

SAME_PATIENTS = "The same patients are in training and in testing"


def shares(text):
    return [float(number) / 100 for number in re.findall(r"([\d.]+)%", text)]


def test_a_repeating_id_is_the_split_with_both_scores_and_one_click_each_way(tab):
    page = tab("visits", "/", "knn")
    honest = page.analysis.split.pool.tolist()
    assert "'patient_id' repeats, so models are tested on other patients" in page.text("data-split")
    by_patient, by_row = shares(page.text("data-split"))
    assert by_patient < 0.75 < 0.95 < by_row
    page.press("Split at random instead")
    assert SAME_PATIENTS in page.text("data-warnings")
    assert shares(page.text("data-warnings"))[-2:] == [by_row, by_patient]
    assert tab(page.analysis, "/rules").text("warning-mark") == "Tested on rows drawn at random1 warning"
    page.press("Split by patient")
    assert page.analysis.split.pool.tolist() == honest
    assert SAME_PATIENTS not in page.text("data-warnings")


def test_a_coin_toss_scores_about_a_half_on_every_page(tab, analyse, workspace, coin_toss):
    analysis = analyse(coin_toss, target="y", model="knn")
    assert "Nearest neighbours is no better than the baseline" in tab(analysis, "/").text("data-warnings")
    subsets = tab(analysis, "/subsets")
    subsets.press("Everything")
    subsets.press("Check on the test set")
    cost = Workbench(workspace, analysis).cost.result
    report = tab(analysis, "/report")
    scores = [
        shares(tab(analysis, "/noise").headline)[0],
        1 - shares(tab(analysis, "/reliability").headline)[-1],
        float(re.search(r"has an AUC of (\S+)", report.text("report-overview-body"))[1]),
        Workbench(workspace, analysis).settled.full_scores[0],
        cost.confirmation.scores[0].value,
    ]
    assert scores == pytest.approx([0.5] * 5, abs=0.2)  # 30 to 60 subjects test each
    assert "not clearly above the baseline" in tab(analysis, "/rules").headline
    assert cost.pool.set_size > 1.6


def test_no_other_choice_shifts_the_split_and_work_returns_with_its_own(tab, workspace, analyse, coin_toss):
    page = tab(
        analyse(coin_toss, target="y", model="lda", kinds={"subject_id": "numeric"}, split=SplitRule("random")), "/"
    )
    subset_of(workspace, page.analysis).reset(pool := page.analysis.split.pool, "All.")
    page.show("columns")
    page.fill("Kind of subject_id", "id")
    assert page.analysis.split.pool.tolist() == pool.tolist()
    page.press("Split by subject")
    assert set(subset_of(workspace, page.analysis).rows()) == set(pool) & set(page.analysis.split.pool)
    page.fill("Split", "split:random")
    assert subset_of(workspace, page.analysis).rows().tolist() == pool.tolist()


def test_a_date_is_offered_as_the_time_and_the_warning_offers_both(tab):
    page = tab("visits", "/", "lda")
    page.press("Test on later rows by date")
    page.press("Also split by patient")
    split = page.analysis.split
    cells = page.analysis.cells
    assert cells["date"][split.pool].max() < cells["date"][split.unseen].min()
    left_out = len(cells) - len(split.pool) - len(split.unseen)
    assert f"Left out {left_out} later rows of patients" in page.text("data-split")
    page.fill("Keep together", "")
    page.show("columns")
    page.fill("Use date as a feature", True)
    assert page.analysis.table.X["date"].min() == (pd.Timestamp(cells["date"].min()) - pd.Timestamp(0)).days


def test_a_column_that_marks_the_test_rows_and_gaps_in_it(tab, analyse, refused, iris):
    page = tab(analyse(iris.frame.assign(set=["train", "train", "valid", "test", None] * 30), target="species"), "/")
    page.press("Test on the rows marked in 'set'")
    assert (len(page.analysis.split.unseen), "set" in page.analysis.table.features) == (60, False)
    assert "Left out 30 rows with no value in the column to split by" in page.text("data-split")
    page.fill("Test on", {"item": "valid", "on": False})
    assert len(page.analysis.split.unseen) == 30
    with refused("at least one value"):
        page.fill("Test on", {"item": "test", "on": False})
    with refused("both the target and what the table is split by"):
        page.fill("Target", "set")


def test_a_test_file_holds_through_an_export_and_can_be_taken_away(tab, workspace, refused, penguins, write):
    first = library.open_file(workspace, SAMPLES["penguins"].path, "birds.csv", Reading(), Choices(model="lda"))
    page = tab(first, "/")
    page.show("columns")
    page.fill("Use year as a feature", False)
    page.press("Test on a file of your own…")
    with refused("more.csv lacks 1 column of the table: 'island'"):
        page.upload(penguins.frame.drop(columns="island"))
    assert len(library.recent(workspace)) == 1
    page.upload(penguins.frame[::4].drop(columns="year"))
    assert "344 rows, 86 more to test on, and 6 features" in page.headline
    assert "copies of training rows" in page.text("data-warnings")
    page.show("columns")
    with refused("more.csv lacks 1 column of the table: 'year'"):
        page.fill("Use year as a feature", True)

    export(workspace, page.analysis, file := io.BytesIO())
    path = write(file.getvalue(), "birds.surelens")
    copy = tab(library.open_file(workspace, path, path.name, Reading(), Choices()), "/")
    assert copy.analysis.split.unseen.tolist() == list(range(344, 430))
    page.fill("Use sex as a feature", False)
    page.fill("Split", "split:random")
    assert (page.analysis_id, len(page.analysis.cells), len(page.analysis.table.features)) == (first.id, 344, 5)


def test_a_warning_selects_its_rows_and_is_dismissed_with_a_reason_that_the_report_gives(tab, workspace, refused):
    page = tab("visits", "/", "lda")
    page.fill("Split", "split:random")
    label = f"Why this does not apply: {SAME_PATIENTS}"
    rows = page.analysis.warnings()[0].rows
    with refused("Say why"):
        page.fill(label, " ")
    page.fill(label, "We predict for <b>known</b> patients.")
    assert tab(page.analysis, "/rules").text("warning-mark") == "Tested on rows drawn at random"
    file = tab(page.analysis, "/report").press("Download the report").decode()
    assert re.search('<section id="report-(\\w+)"', file)[1] == "doubts"
    assert "We predict for &lt;b&gt;known&lt;/b&gt; patients." in file
    page.press("Raise it again")
    page.press(f"See the {len(rows)} rows")
    chosen = selected(workspace, page.analysis, kept_selection(workspace, page.analysis))
    assert (page.path, np.flatnonzero(chosen).tolist()) == ("/explore", rows.tolist())
