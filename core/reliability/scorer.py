"""RU scores behind a scikit-learn interface."""

import warnings
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..data.cases import Cases
from ..data.kinds import Task
from .vicinity import Calibration, Vicinities


class RUScorer(BaseEstimator):
    """Scores how little the training data supports a prediction, whatever the model: 0 is best, 1 worst.

    `p_outlier` says that few training cases resemble the case, `p_uncertain` that those which do disagree
    about the target. `strong_ru` is the chance of both and `weak_ru` the chance of at least one.

    Parameters
    ----------
    n_neighbors : the size k of a case's vicinity; lowered, with a warning, if there are too few rows.
    outlier_ratio, outlier_sd : the share of training rows thought to be outliers, and the doubt about it.
    uncertain_ratio, uncertain_sd : the same for rows in uncertain regions. Unused with two classes.
    scale : whether numbers are scaled from 0 to 1 before distances are taken.
    uncertainty : with more than two classes, "auto" ranks the neighbours' entropy among the training rows',
        and "entropy" divides it by its maximum, which suits data that is uncertain everywhere.
    task : "classification" or "regression"; guessed from `y` if None.

    Examples
    --------
    >>> X, y = [[0.0], [0.1], [0.2], [0.8], [0.9], [1.0]], ["a", "a", "a", "b", "b", "b"]
    >>> RUScorer(n_neighbors=2).fit(X, y).score_cases([[0.1], [0.5]])["p_uncertain"].tolist()
    [0.0, 1.0]
    """

    def __init__(
        self,
        n_neighbors: int = 10,
        outlier_ratio: float = 0.1,
        outlier_sd: float = 0.1,
        scale: bool = True,
        *,
        uncertain_ratio: float = 0.1,
        uncertain_sd: float = 0.1,
        uncertainty: Literal["auto", "entropy"] = "auto",
        task: Task | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.outlier_ratio = outlier_ratio
        self.outlier_sd = outlier_sd
        self.scale = scale
        self.uncertain_ratio = uncertain_ratio
        self.uncertain_sd = uncertain_sd
        self.uncertainty = uncertainty
        self.task = task

    def fit(self, X: Any, y: Any) -> Self:
        """Learn what is usual from each training row's own vicinity. Rows without a target are left out."""
        self._calibration()
        cases = Cases.from_xy(X, y, self.task)
        self._vicinities = Vicinities(cases, cases.labelled, self.n_neighbors, scale=self.scale)
        self._own = self._vicinities.measure_rows(np.arange(len(cases.y)))
        self.n_neighbors_ = self._vicinities.k
        self.n_features_in_ = len(cases.schema.names)
        self.task_ = cases.task
        for note in cases.notes + self._vicinities.notes:
            warnings.warn(note, stacklevel=2)
        return self

    def score_cases(self, X: Any = None) -> pd.DataFrame:
        """A row of `radius`, `p_outlier`, `p_uncertain`, `strong_ru` and `weak_ru` for each case.

        Without `X`, the rows given to `fit` are scored, each left out in turn. A DataFrame keeps its index.
        """
        check_is_fitted(self)
        cases = self._vicinities.cases
        measures = self._own if X is None else self._vicinities.measure(cases.schema.to_values(X))
        classes = None if cases.classes is None else len(cases.classes)
        scores = self._calibration().scores(measures, self._own.take(cases.labelled), classes)
        given = cases.raw if X is None else X
        return scores.set_axis(given.index) if isinstance(given, pd.DataFrame) else scores

    def _calibration(self) -> Calibration:
        return Calibration(
            self.outlier_ratio, self.outlier_sd, self.uncertain_ratio, self.uncertain_sd, self.uncertainty
        )
