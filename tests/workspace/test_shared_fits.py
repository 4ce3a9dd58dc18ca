"""Questions that need the same fit share it, and get what a fit of their own would give."""

from collections import Counter

import numpy as np
import pytest

from surelens.core import Analysis
from surelens.core.analysis.data.library import open_sample
from surelens.core.analysis.shared.answers import answers_job
from surelens.core.analysis.shared.training_set_fit import training_set_fit
from surelens.core.models.learner import Learner

pytestmark = pytest.mark.usefixtures("one_split")


@pytest.fixture
def fits(monkeypatch):
    """How often each set of rows has been trained on."""
    counts = Counter()
    fit = Learner._fit

    def counting(learner, train):
        counts[tuple(train.tolist())] += 1
        return fit(learner, train)

    monkeypatch.setattr(Learner, "_fit", counting)
    return counts


@pytest.mark.parametrize("threshold", [None, 0.2])
def test_scores_review_and_scope_need_one_fit_and_three_folds(workspace, fits, threshold):
    analysis = Analysis(open_sample(workspace, "breast_cancer").cells, model="logistic", cutoff=threshold)
    assert analysis.evaluate().models[0].metrics
    assert analysis.scope().to_dict()
    assert list(fits.values()) == [1, 1, 1, 1]


def test_the_workbench_takes_the_model_pages_fit(workspace, fits, in_this_process):
    analysis = open_sample(workspace, "breast_cancer")
    answers_job(workspace, analysis, analysis.model_key).check()
    analysis.memory.clear()
    predicted = training_set_fit(workspace, analysis).result.predicted
    assert fits.total() == 1
    own = analysis.learner(analysis.model_key).fit(analysis.split.pool)
    np.testing.assert_array_equal(predicted, own.predict(np.arange(len(analysis.cells))))
