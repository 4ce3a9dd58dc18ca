"""The probability and the reasons that `score` adds."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from surelens.cli import main
from surelens.core import Analysis
from surelens.core.errors import InputError
from surelens.core.reading import grid
from surelens.core.tables.samples import SAMPLES

PENGUINS = SAMPLES["penguins"].path
REASONS = ["reason_1", "reason_2", "reason_3"]


def plain_table():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "b", "c"])
    return X, 3 * X["a"] + 2 * X["b"] - X["c"]


def test_a_reason_pushes_towards_the_decision_that_was_made():
    X, y = plain_table()
    model = LogisticRegression(C=0.02).fit(X, y > 0)
    new = pd.DataFrame({"a": [1.5, -1, -1], "b": [1, -2.5, 1], "c": [1, -1, -0.25]})
    frame = X.assign(y=y > 0)
    scored = Analysis(frame, "y", model=model, as_fitted=True).score(new, reasons=3)
    assert list(scored.columns[-5:]) == ["reason", "probability", *REASONS]
    np.testing.assert_allclose(scored["probability"], model.predict_proba(new)[:, 1])
    expected = [["a = 1.5", "b = 1", ""], ["b = -2.5", "a = -1", ""], ["a = -1", "", ""]]
    assert scored[REASONS].to_numpy().tolist() == expected
    eager = Analysis(frame, "y", model=model, as_fitted=True, cutoff=0.2).score(new, reasons=3)
    assert eager[REASONS].iloc[2].tolist() == ["b = 1", "c = -0.25", ""]


def test_a_column_that_hardly_pushes_is_no_reason():
    X, _ = plain_table()
    y = 3 * X["a"] + 2 * X["b"] + 0.01 * X["c"]
    scored = Analysis(X.assign(y=y), "y", model="linear").score(pd.DataFrame({"a": [1], "b": [1], "c": [1]}), reasons=3)
    assert scored[REASONS].iloc[0].tolist() == ["a = 1", "b = 1", ""]


def test_a_numbers_reasons_push_away_from_the_mean():
    X, y = plain_table()
    analysis = Analysis(X.assign(y=y), "y", model=LinearRegression().fit(X, y), as_fitted=True)
    new = pd.DataFrame({"a": [1, -1], "b": [2, 1], "c": [1, 2]})
    scored = pickle.loads(pickle.dumps(analysis.reliability())).score(new, reasons=3)
    assert "probability" not in scored
    assert scored[REASONS].to_numpy().tolist() == [["b = 2", "a = 1", ""], ["a = -1", "c = 2", ""]]


def test_many_classes_give_the_predicted_ones_probability_and_a_decision_score_gives_none():
    frame = pd.read_csv(SAMPLES["iris"].path)
    X = frame.iloc[:, :4]
    model = LogisticRegression(max_iter=500).fit(X, frame.iloc[:, 4])
    scored = Analysis(frame, model=model, as_fitted=True).score(X[::30])
    np.testing.assert_allclose(scored["probability"], model.predict_proba(X[::30]).max(axis=1))
    scored = Analysis(frame, model="svm").score(X[::30], reasons=1)
    assert scored["probability"].isna().all()
    assert scored["reason_1"].str.startswith("petal").all()


def test_a_file_in_pieces_gives_the_same_reasons_as_text(write, capsys, monkeypatch):
    frame = pd.read_csv(PENGUINS).rename(columns={"body_mass_g": "=mass"})
    old = write(frame.to_csv(index=False), "old.csv")
    new = frame[::12].assign(species="Emperor")
    new.iloc[::2, new.columns.get_loc("=mass")] = np.nan
    expected = Analysis(old, "sex").score(new, reasons=3)[REASONS]
    monkeypatch.setattr(grid, "_ROWS_AT_ONCE", 7)
    path = write(new.to_csv(index=False), "new.csv")
    assert main(["score", str(old), str(path), "--target", "sex", "--reasons", "3"]) == 0
    written = pd.read_csv(io.StringIO(capsys.readouterr().out), keep_default_na=False)
    assert list(written.columns[-5:]) == ["row", "probability", *REASONS]
    assert written[REASONS].to_numpy().tolist() == expected.replace("^=", "'=", regex=True).to_numpy().tolist()
    assert {"'=mass is missing", "species = Emperor"} <= set(written[REASONS].to_numpy().ravel())


@pytest.mark.processes
def test_processes_change_no_reason_and_progress_reaches_the_end():
    referral = Analysis(PENGUINS, "sex").reliability()
    new = pd.read_csv(PENGUINS)[::20]
    shares = []
    shared = referral.score(new, reasons=2, jobs=2, progress=shares.append)
    pd.testing.assert_frame_equal(shared, referral.score(new, reasons=2))
    assert shares == sorted(shares) and 0 < shares[0] < shares[-1] == 1


def test_a_column_of_predictions_has_a_probability_but_no_reasons():
    X, y = plain_table()
    frame = X.assign(y=y > 0, chance=1 / (1 + np.exp(-y - X["c"])))
    analysis = Analysis(frame, "y", predictions="chance")
    np.testing.assert_allclose(analysis.score(frame[:5])["probability"], frame["chance"][:5])
    with pytest.raises(InputError, match="holds only predictions"):
        analysis.score(frame[:5], reasons=1)
    with pytest.raises(InputError, match="reasons must be a whole number from 0 to 100"):
        analysis.score(frame[:5], reasons=-1)
