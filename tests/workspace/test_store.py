import gc
import sqlite3
import weakref
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from surelens.core.analysis.data.library import open_sample
from surelens.core.analysis.shared import selection
from surelens.core.analysis.shared.answers import evaluation_of, judged_answers
from surelens.core.analysis.shared.rows import cell_texts, sorted_rows
from surelens.core.analysis.shared.selection import kept_selection, selected
from surelens.core.analysis.shared.training import subset_of
from surelens.core.analysis.shared.training_set_fit import training_set_fit
from surelens.core.analysis.subsets.runs import usual_splits
from surelens.core.analysis.workspace import Workspace
from surelens.core.errors import InputError
from surelens.core.storage.migrations import current_format

SHORT_PETALS = [{"op": "add", "brushes": {"c2": {"ranges": [[0, 2]], "missing": False}}}]


def test_everything_is_there_after_a_restart(workspace):
    analysis = workspace.store.change(open_sample(workspace, "iris").id, ignore=["sepal width (cm)"], model="lda")
    selection.keep(workspace, analysis, SHORT_PETALS)
    subset_of(workspace, analysis).apply("pin", analysis.split.pool[:5])
    later = Workspace(workspace.folder)
    again = open_sample(later, "iris")
    assert (again.id, again.model_key, again.table.columns) == (analysis.id, "lda", analysis.table.columns)
    assert kept_selection(later, again) == SHORT_PETALS
    assert subset_of(later, again).rows().tolist() == subset_of(workspace, analysis).rows().tolist()


def test_a_newer_workspace_is_refused_untouched(workspace):
    path = workspace.folder / "surelens.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {current_format() + 1}")
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer Surelens"):
        Workspace(workspace.folder)
    assert path.read_bytes() == before


def test_a_refused_change_changes_nothing(workspace):
    analysis = open_sample(workspace, "iris")
    with pytest.raises(InputError, match="cannot be a regression target"):
        workspace.store.change(analysis.id, task="regression")
    assert workspace.store.get(analysis.id).revision == analysis.revision


def test_old_results_never_pass_for_current_ones(workspace):
    before = open_sample(workspace, "iris")
    old = training_set_fit(workspace, before)
    after = workspace.store.change(before.id, ignore=["petal width (cm)", "petal length (cm)"])
    new = training_set_fit(workspace, after)
    assert new.result.validation_score < old.result.validation_score
    with pytest.raises(InputError, match="changed elsewhere"):
        workspace.analysis(before.id, before.revision)


def test_a_selection_keeps_its_rows_when_its_column_is_read_differently(workspace):
    before = open_sample(workspace, "iris")
    selection.keep(workspace, before, SHORT_PETALS)
    after = workspace.store.change(before.id, kinds={"petal length (cm)": "categorical"})
    assert np.flatnonzero(selected(workspace, after, kept_selection(workspace, after))).tolist() == list(range(50))


def test_rows_sort_by_value_and_show_as_written(analyse):
    frame = pd.DataFrame({"user id": ["1108034252451565568", "9", "10"], "x": [10, None, 9], "y": list("aba")})
    analysis = analyse(frame)
    rows = np.arange(3)
    assert sorted_rows(analysis, rows, (("c0", True),)).tolist() == [1, 2, 0]
    assert sorted_rows(analysis, rows, (("c1", False),)).tolist() == [0, 2, 1]
    assert sorted_rows(analysis, rows[:2], (("row", False),)).tolist() == [1, 0]
    assert cell_texts(analysis, rows[:2]) == [["1108034252451565568", "10", "a"], ["9", "", "b"]]


def test_a_large_table_starts_with_fewer_repeats(workspace, analyse):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 9, (5_000, 251), dtype=np.uint8))
    analyses = open_sample(workspace, "iris"), analyse(frame, target="250")
    assert [usual_splits(one) for one in analyses] == [50, 40]


def test_an_earlier_state_is_freed_without_a_collection_of_garbage(workspace):
    analysis = open_sample(workspace, "breast_cancer")
    analysis_id = analysis.id
    features = analysis.table.features
    analysis.warnings()
    evaluation = evaluation_of(analysis, analysis.model_key, judged_answers(analysis, analysis.model_key))
    assert evaluation.models[0].metrics
    earlier = [weakref.ref(analysis), weakref.ref(evaluation)]
    del analysis, evaluation
    gc.disable()
    try:
        for name in features[:6]:
            workspace.store.change(analysis_id, ignore=[name])
            workspace.analysis(analysis_id).warnings()
        assert [reference() for reference in earlier] == [None, None]
    finally:
        gc.enable()
