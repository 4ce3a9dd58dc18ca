import numpy as np
import pandas as pd
import pytest

from surelens.core import RUScorer
from surelens.core.workspace.reliability import RUSettings


@pytest.fixture
def scored(workspace):
    analysis, settings = workspace.open_sample("penguins"), RUSettings(k=7, outlier_ratio=0.2)
    return analysis, workspace.reliability(analysis, settings, workspace.vicinity(analysis, settings))


def on_pool(analysis, features):
    pool = analysis.split.pool
    return RUScorer(7, 0.2).fit(analysis.table.X[features].iloc[pool], analysis.table.y.iloc[pool])


def test_the_page_scores_as_the_scorer_does(scored):
    analysis, reliability = scored
    scorer, split = on_pool(analysis, analysis.table.features), analysis.split
    np.testing.assert_allclose(reliability.scores.iloc[split.pool], scorer.score_cases())
    np.testing.assert_allclose(
        reliability.scores.iloc[split.stop], scorer.score_cases(analysis.table.X.iloc[split.stop])
    )
    evidence = reliability.of_row(int(split.pool[4]))
    assert evidence.scores == reliability.scores.iloc[split.pool[4]].to_dict()
    assert set(evidence.neighbors) <= set(split.pool) - {split.pool[4]}


@pytest.mark.parametrize("through", [None, 17])
def test_a_map_holds_the_scores_of_its_points(scored, through):
    analysis, reliability = scored
    names, X = ["body_mass_g", "bill_length_mm"], analysis.table.X
    features = tuple(X.columns.get_loc(name) for name in names)
    ru = reliability.map(features, through)
    point = {names[0]: ru.x[30], names[1]: ru.y[52]}
    scorer = on_pool(analysis, names if through is None else analysis.table.features)
    [expected] = scorer.score_cases(pd.DataFrame([{**X.iloc[17], **point}])).to_dict("records")
    assert (ru.weak_ru[52, 30], ru.strong_ru[52, 30]) == pytest.approx((expected["weak_ru"], expected["strong_ru"]))
    assert reliability.of_point(features, tuple(point.values()), through).scores == pytest.approx(expected)
