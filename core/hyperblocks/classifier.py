"""Hyperblocks behind a scikit-learn interface."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from ..arrays import AnyArray, Floats, Mask
from ..data.cases import Cases
from .ruleset import RuleSet


class HyperblockClassifier(ClassifierMixin, BaseEstimator):
    """Classifies by readable rules, each an interval on some numbers and a set of levels on some categories.

    The rules are found by IMHyper. A case in no block takes the class of the nearest one. A missing number
    counts as the training median, and a missing category as a level of its own.

    Parameters
    ----------
    max_impurity : the largest share of a block's training cases that may belong to other classes.
    min_size : blocks with fewer training cases are dropped.
    simplify : whether to drop the bounds and blocks that change nothing on the training cases.

    Attributes
    ----------
    blocks_ : the rules, largest first, each with `label`, `size`, `purity`, `bounds` and `levels`.
    conflicts_ : positions of training rows that are identical to a row with another label.

    Examples
    --------
    >>> X = pd.DataFrame({"dose": [1, 2, 3, 7, 8]})
    >>> model = HyperblockClassifier().fit(X, ["safe", "safe", "safe", "toxic", "toxic"])
    >>> print(model.blocks_[0])
    dose ≤ 3 → safe: 3 cases, none wrong
    """

    def __init__(self, max_impurity: float = 0.0, *, min_size: int = 1, simplify: bool = True) -> None:
        self.max_impurity = max_impurity
        self.min_size = min_size
        self.simplify = simplify

    def fit(self, X: Any, y: Any) -> Self:
        """Find the blocks. Rows without a target are left out, with a warning."""
        X = self._checked(X, reset=True)
        if not isinstance(y, pd.Series):
            y = column_or_1d(y, warn=True)
        if y.dtype.kind == "f":
            check_classification_targets(np.asarray(y[pd.notna(y)], dtype=float))
        cases = Cases.from_xy(X, y, "classification")
        self._schema = cases.schema
        self._rules = RuleSet(
            cases,
            cases.labelled,
            max_impurity=self.max_impurity,
            min_size=self.min_size,
            simplify=self.simplify,
        )
        self.classes_ = np.asarray(cases.labels)
        self.blocks_ = self._rules.blocks
        self.conflicts_ = self._rules.conflicts
        for note in cases.notes:
            warnings.warn(note, stacklevel=2)
        return self

    def predict(self, X: Any) -> AnyArray:
        values = self._values(X)
        return np.asarray(self.classes_[self._rules.classify(values)[0]])

    def covers(self, X: Any) -> Mask:
        """Whether each case lies in a block, and is not merely near one."""
        values = self._values(X)
        return self._rules.classify(values)[1]

    def _values(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._schema.to_values(self._checked(X, reset=False))

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """Arrays get scikit-learn's checks. A DataFrame keeps its types, and is matched by column name."""
        if not isinstance(X, pd.DataFrame):
            dtype = object if isinstance(X, list) else None
            return validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite=False)
        if reset:
            validate_data(self, _plain_names(X), skip_check_array=True)
        return X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _plain_names(frame: pd.DataFrame) -> Any:
    """scikit-learn records column names only if they are unique strings, and refuses a mixture."""
    usable = frame.columns.is_unique and all(isinstance(name, str) for name in frame.columns)
    return frame if usable else np.empty(frame.shape)
