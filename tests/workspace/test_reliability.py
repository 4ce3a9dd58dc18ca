import numpy as np
import pandas as pd
import pytest

from surelens.core import RUScorer
from surelens.core.analysis.data.library import open_sample
from surelens.core.analysis.explore import read_layer
from surelens.core.analysis.reliability import scores
from surelens.core.analysis.reliability.maps import error_cells, grid_points
from surelens.core.analysis.reliability.queries import add_new_cases, exported_queries, scored_queries, selected_queries
from surelens.core.analysis.reliability.scores import Reliability
from surelens.core.analysis.shared.training import choose_training, subset_of
from surelens.core.errors import InputError
from surelens.core.models.neighbors import NeighborIndex
from surelens.core.reliability.evidence import gather_evidence


@pytest.fixture(params=["radius", "lof"])
def scored(request, workspace, one_split):
    analysis = open_sample(workspace, "penguins")
    for name, typed in {"n_neighbors": "7", "outlier_score": request.param, "outlier_ratio": "20"}.items():
        scores.change(workspace, analysis, name, typed)
    return Reliability(workspace, analysis)


def on_pool(scored, features):
    table = scored.analysis.table
    pool = scored.analysis.split.pool
    scorer = RUScorer(7, 0.2, outlier_score=scored.settings.outlier_score)
    return scorer.fit(table.X[features].iloc[pool], table.y.iloc[pool])


def test_the_page_scores_as_the_scorer_does(scored):
    analysis = scored.analysis
    scorer = on_pool(scored, analysis.table.features)
    split = analysis.split
    np.testing.assert_allclose(scored.scores.iloc[split.pool], scorer.score_cases())
    np.testing.assert_allclose(scored.scores.iloc[split.stop], scorer.score_cases(analysis.table.X.iloc[split.stop]))
    for row in (split.pool[4], split.stop[4]):
        evidence = gather_evidence(scored.vicinities, analysis.cases.values[row], row)
        assert scored.score(evidence.measures).iloc[0].to_dict() == scored.scores.iloc[row].to_dict()
        assert set(evidence.neighbors) <= set(split.pool) - {row}


@pytest.mark.parametrize("through", [None, 17])
def test_a_map_holds_the_scores_of_its_points_and_a_new_ratio_searches_nothing(workspace, scored, through, monkeypatch):
    names = ["body_mass_g", "bill_length_mm"]
    analysis = scored.analysis
    place = tuple(map(analysis.table.X.columns.get_loc, names)), through and analysis.cases.values[through]
    canvas = grid_points(scored, *place)
    point = {names[0]: canvas.points.x[30], names[1]: canvas.points.y[52]}
    scorer = on_pool(scored, names if through is None else analysis.table.features)
    [expected] = scorer.score_cases(pd.DataFrame([{**analysis.table.X.iloc[17], **point}])).to_dict("records")
    for name in ("weak_ru", "strong_ru", "p_outlier", "p_uncertain"):
        assert canvas.layer(name).reshape(80, 80)[52, 30] == pytest.approx(expected[name])

    monkeypatch.delattr(NeighborIndex, "query")
    scores.change(workspace, analysis, "outlier_ratio", "60")
    assert (
        grid_points(Reliability(workspace, analysis), *place).layer("p_outlier").mean()
        > canvas.layer("p_outlier").mean()
    )


def test_what_makes_a_case_unusual_is_named(scored):
    schema = scored.analysis.cases.schema
    values = scored.analysis.cases.values[0].copy()
    mass = schema.names.index("body_mass_g")
    island = schema.names.index("island")
    values[[mass, island]] = 20_000, -1
    evidence = gather_evidence(scored.vicinities, values)
    assert (next(iter(evidence.unusual)), sorted(evidence.beyond)) == (mass, sorted([mass, island]))


def test_the_error_cells_hold_every_unseen_case_once(scored):
    places = np.column_stack([np.arange(344) % 3, np.arange(344) % 2]).astype(float)
    cells = error_cells(scored, places, [np.arange(4) - 0.5, np.arange(3) - 0.5])
    unseen = scored.training.unseen
    assert cells["counts"][1, 2] == np.sum(unseen % 6 == 5)
    assert (cells["errors"] * cells["counts"]).sum() == pytest.approx(scored.errors.sum())


def test_a_file_is_matched_by_name_ranked_and_follows_brushes(workspace, scored, write):
    analysis = scored.analysis
    new = analysis.table.X.iloc[[0, 1, 2], ::-1].assign(body_mass_g=[3700, 30_000, 3300], weak_ru="mine")
    with pytest.raises(InputError, match=r"new\.csv lacks 1 column of the table: 'sex'"):
        add_new_cases(workspace, analysis, write(new.drop(columns="sex").to_csv(index=False)), "new.csv")
    add_new_cases(workspace, analysis, write(new.to_csv(index=False)), "new.csv")
    queries = scored_queries(scored)
    assert scored.referral.order(queries.assessed)[0] == 1
    assert exported_queries(scored)["weak_ru"].tolist() == ["mine"] * 3
    np.testing.assert_allclose(
        exported_queries(scored)["weak_ru.1"], on_pool(scored, analysis.table.features).score_cases(new)["weak_ru"]
    )
    light = [
        {"op": "add", "brushes": {f"c{analysis.position('body_mass_g')}": {"ranges": [[0, 3500]], "missing": False}}}
    ]
    assert selected_queries(workspace, analysis, queries, light).tolist() == [False, False, True]


def test_colouring_by_errors_follows_the_subset_and_hides_its_held_out_rows(workspace, in_this_process):
    analysis = open_sample(workspace, "iris")
    subset_of(workspace, analysis).reset(analysis.training_order[:6], "Six.")
    choose_training(workspace, analysis, "subset")
    [wrong] = read_layer(workspace, analysis, "correct").columns
    np.testing.assert_array_equal(wrong[analysis.split.stop], Reliability(workspace, analysis).errors)
    assert np.isnan(wrong[analysis.split.held_out]).all()
