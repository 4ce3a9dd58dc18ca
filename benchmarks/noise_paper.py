"""Rerun the experiment of Anjum et al. (their Appendix D): nine models on generated data, beside the printed areas.

.venv/bin/python benchmarks/noise_paper.py
"""

from functools import partial

import numpy as np
from sizes import sized
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import make_classification, make_friedman1, make_regression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC, LinearSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from surelens.core import ddr_curve

ROWS = sized(1_000, 60)
LEVELS = np.linspace(0.01, 1, sized(100, 3)).tolist()
TREE = {"max_depth": 3, "min_samples_leaf": 5}
GENERATORS = {
    "a line": partial(make_regression, ROWS, n_features=1),
    "Friedman 1": partial(make_friedman1, ROWS, n_features=5),
    "two classes": partial(
        make_classification, ROWS, n_features=1, n_informative=1, n_redundant=0, n_clusters_per_class=1
    ),
}
# The title, the data, the model, and the printed areas under the training and the test curve.
SETUPS = [
    ("Least squares", "a line", LinearRegression(), 0.9753, 0.9745),
    ("Linear SVR", "a line", LinearSVR(), 0.9754, 0.9745),
    ("Regression tree", "Friedman 1", DecisionTreeRegressor(**TREE), 0.9773, 0.9789),
    ("5 nearest neighbours", "Friedman 1", KNeighborsRegressor(), 0.9688, 0.9682),
    ("Logistic regression", "two classes", LogisticRegression(), 0.7983, 0.7936),
    ("Decision tree", "two classes", DecisionTreeClassifier(**TREE), 0.7862, 0.8024),
    ("Linear SVC", "two classes", LinearSVC(), 0.7965, 0.7968),
    ("5 nearest neighbours", "two classes", KNeighborsClassifier(), 0.7661, 0.7753),
    ("Neural network", "two classes", MLPClassifier(), 0.7962, 0.8081),
]


class Standardised(BaseEstimator):
    """A model on standardised features. A plain pipeline would only get noise that stays in its columns' domain."""

    def __init__(self, model):
        self.model = model

    def fit(self, X, y):
        """Fit the scaler and the model."""
        self.pipeline_ = make_pipeline(StandardScaler(), clone(self.model)).fit(X, y)
        return self

    def predict(self, X):
        """Predict from unscaled features."""
        return self.pipeline_.predict(X)


def main() -> None:
    """Print the published and the measured areas as rows of a Markdown table."""
    for title, data, model, printed_train, printed_test in SETUPS:
        X, y = GENERATORS[data](random_state=0)
        metric = "f1" if data == "two classes" else "nmse"
        [curve] = ddr_curve(Standardised(model), X, y, levels=LEVELS, draws=1, metric=metric).curves
        areas = (printed_train, curve.train_auc, printed_test, curve.auc)
        print("|", title, "|", data, "|", " | ".join(f"{area:.4f}" for area in areas), "|", flush=True)


if __name__ == "__main__":
    main()
