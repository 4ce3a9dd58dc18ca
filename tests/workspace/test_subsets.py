import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from surelens.core.errors import InputError


@pytest.fixture
def analysis(workspace):
    return workspace.open_sample("iris")


def test_only_pool_rows_can_enter(workspace, analysis):
    subset = workspace.subset(analysis)
    subset.apply(np.ones(150, dtype=bool), add=True)
    assert subset.rows().tolist() == analysis.split.pool.tolist()
    assert subset.path()[-1].words.startswith("Added 84 selected cases; skipped 60 kept aside")
    with pytest.raises(InputError, match="Nothing changed"):
        subset.apply(np.isin(np.arange(150), analysis.split.stop), add=True)


def test_steps_and_undo_retrace_each_other(workspace, analysis):
    subset = workspace.subset(analysis)
    start = subset.rows().tolist()
    subset.step(9, add=True)
    grown = subset.rows().tolist()
    assert np.bincount(analysis.cases.y[grown]).tolist() == [5, 5, 5]
    subset.step(9, add=False)
    assert subset.rows().tolist() == start
    subset.undo()
    assert subset.rows().tolist() == grown
    subset.undo()
    with pytest.raises(InputError, match="no earlier move"):
        subset.undo()


def test_the_retrained_model_scores_as_plain_scikit_learn_does(workspace, analysis):
    subset, split = workspace.subset(analysis), analysis.split
    subset.step(4, add=True)
    result = workspace.jobs.summary(workspace.retrained(analysis, subset.path()[-1], start=True))
    X, y = analysis.table.X.to_numpy(), analysis.table.y.to_numpy()
    X = MinMaxScaler().fit(X[split.pool]).transform(X)
    assert result["score"] == SVC().fit(X[subset.rows()], y[subset.rows()]).score(X[split.stop], y[split.stop])
    assert np.trace(result["confusion"]) / 30 == result["score"]


def test_a_subset_too_small_to_fit_is_a_message_and_loses_nothing(workspace, analysis):
    subset = workspace.subset(analysis)
    subset.reset(analysis.split.pool[:3], "Only setosa.")
    job = workspace.retrained(analysis, subset.path()[-1], start=True)
    assert (job.status, job.words) == ("failed", "A model needs cases of two classes to learn from.")
    assert [move.size for move in subset.path()] == [6, 3]
