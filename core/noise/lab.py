"""The paper's own experiment (its Appendix D): nine models on generated data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import make_classification, make_friedman1, make_regression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC, LinearSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..models.given import Given
from .curve import ddr_curve
from .result import NoiseResult

_ROWS = 1_000
_GENERATORS = {
    "a line": partial(make_regression, _ROWS, n_features=1),
    "Friedman 1": partial(make_friedman1, _ROWS, n_features=5),
    "two classes": partial(
        make_classification, _ROWS, n_features=1, n_informative=1, n_redundant=0, n_clusters_per_class=1
    ),
}
_TREE = {"max_depth": 3, "min_samples_leaf": 5}


@dataclass(frozen=True)
class Setup:
    title: str
    data: str
    model: Callable[[], Any]
    printed_train: float
    printed_test: float

    def run(self, jobs: int = 1) -> NoiseResult:
        """100 levels from 0.01 to 1 and one draw, scored by the paper's metrics."""
        X, y = _GENERATORS[self.data](random_state=0)
        model, metric = make_pipeline(StandardScaler(), self.model()), "f1" if self.data == "two classes" else "nmse"
        return ddr_curve(
            Given(model, any_noise=True),
            X,
            y,
            levels=np.linspace(0.01, 1, 100).tolist(),
            draws=1,
            metric=metric,
            jobs=jobs,
            random_state=0,
        )


SETUPS = (
    Setup("Least squares", "a line", LinearRegression, 0.9753, 0.9745),
    Setup("Linear SVR", "a line", LinearSVR, 0.9754, 0.9745),
    Setup("Regression tree", "Friedman 1", partial(DecisionTreeRegressor, **_TREE), 0.9773, 0.9789),
    Setup("5 nearest neighbours", "Friedman 1", KNeighborsRegressor, 0.9688, 0.9682),
    Setup("Logistic regression", "two classes", LogisticRegression, 0.7983, 0.7936),
    Setup("Decision tree", "two classes", partial(DecisionTreeClassifier, **_TREE), 0.7862, 0.8024),
    Setup("Linear SVC", "two classes", LinearSVC, 0.7965, 0.7968),
    Setup("5 nearest neighbours", "two classes", KNeighborsClassifier, 0.7661, 0.7753),
    Setup("Neural network", "two classes", MLPClassifier, 0.7962, 0.8081),
)
