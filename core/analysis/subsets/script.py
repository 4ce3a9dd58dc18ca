"""Write the files, and the scikit-learn script, with which the subset's validation score can be had again."""

import io
import zipfile
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from ...arrays import Rows
from ...models.adapters.parts import parts_of
from ...models.cnn import ConvolutionalClassifier
from ...models.learner import check_refittable
from ...models.logistic import Logistic
from ...models.nearest import NearestClassifier, NearestRegressor
from ...models.routing import plan_fit
from ...tables.export import csv_chunks
from .jobs import subset_learner
from .workbench import Workbench

SCRIPT = "score_again.py"
_START = """\
# Trains the model on the subset, and prints its score on the validation set. Run it in this folder.
# X.csv has the features that the subset keeps. y.csv has each row's number, part and target, with classes as codes.
{imports}

X = pd.read_csv("X.csv", skip_blank_lines=False{text_options})
# Some versions of pandas misread last digits, on which the ties between a tree's splits can turn.
rows = pd.read_csv("y.csv", converters={{"target": {target_type}, "weight": float}})
y = rows["target"].to_numpy()
subset = (rows["part"] == "subset").to_numpy()
validation = (rows["part"] == "validation set").to_numpy()
"""
_ENCODING = """
# The medians, the scaling and the categories come from the whole training set, and not from the subset alone.
# A category is given as a code, which is -1 where it is missing.
numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), MinMaxScaler())
categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
encoder = make_column_transformer((numbers, {numbers}), (categories, {categories}))
X = encoder.fit(X[~validation]).transform(X)
"""
_ENCODING_IMPORTS = {
    "sklearn.compose": {"make_column_transformer"},
    "sklearn.impute": {"SimpleImputer"},
    "sklearn.pipeline": {"make_pipeline"},
    "sklearn.preprocessing": {"MinMaxScaler", "OneHotEncoder"},
}
_DISTANCES = """
# Of equally near rows, the earlier one counts.
X = metrics.pairwise_distances(X, X[subset], metric="minkowski").round(8) + 1e-9 * np.linspace(0, 1, subset.sum())
"""
_OWN_MODEL = """
# Save your model as model.joblib first. X holds its own inputs, with any dropped feature at its median.
model = clone(joblib.load("model.joblib"))
unseeded = [name for name, value in model.get_params().items() if name.endswith("random_state") and value is None]
model.set_params(**dict.fromkeys(unseeded, {seed}))
"""
_SCORES = {
    "accuracy": "metrics.accuracy_score(truth, predicted)",
    "balanced_accuracy": "metrics.balanced_accuracy_score(truth, predicted)",
    "r2": "metrics.r2_score(truth, predicted)",
    "nmse": "1 - metrics.mean_squared_error(truth, predicted) / np.ptp(truth) ** 2",
}


class ScoreScript:
    """The current subset as its model gets it, and a script that follows the workbench step by step."""

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._analysis = bench.analysis
        self._cases = bench.analysis.cases
        self._model = bench.analysis.model(bench.analysis.model_key)
        check_refittable(self._model)
        self._dropped = np.isin(self._cases.schema.names, bench.subset.dropped())
        # A picture must stay square, so there a dropped pixel is kept as a constant.
        self._kept = ~self._dropped | isinstance(self._model.estimator, ConvolutionalClassifier)

    def archive(self) -> io.BytesIO:
        """A ZIP file with the script and its two tables, which hold no test row."""
        rows = np.union1d(self._analysis.split.pool, self._analysis.split.stop)
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(SCRIPT, self.text())
            archive.writestr("X.csv", "".join(csv_chunks(self._features(rows))))
            archive.writestr("y.csv", "".join(csv_chunks(self._targets(rows))))
        content.seek(0)
        return content

    def _features(self, rows: Rows) -> pd.DataFrame:
        analysis = self._analysis
        if self._model.encodes_itself:
            inputs = subset_learner(analysis, analysis.model_key, self._bench.subset.dropped()).inputs(rows)
            return pd.DataFrame(np.asarray(inputs, dtype=object), columns=getattr(inputs, "columns", None))
        schema = self._cases.schema
        values = np.where(self._dropped, 0.0, self._cases.values[rows])
        values[np.isnan(values) & ~schema.is_numeric] = -1
        return pd.DataFrame(values, columns=list(schema.names)).loc[:, self._kept]

    def _targets(self, rows: Rows) -> pd.DataFrame:
        """Each row's part and target. The training rows have their corrected labels, and left-out ones stay out."""
        cases = self._cases
        split = self._analysis.split
        part = np.full(len(cases.y), "rest of the training set", dtype=object)
        part[split.stop] = "validation set"
        part[cases.learnable(self._bench.subset.rows())] = "subset"
        table = pd.DataFrame({"row": rows, "part": part[rows], "target": cases.y_corrected_in(split.pool)[rows]})
        if cases.weights is not None:
            table["weight"] = cases.weights[rows] / (cases.weights.mean() if self._model.is_named else 1)
        return table

    def text(self) -> str:
        """The script."""
        is_own = self._model.encodes_itself
        imports, making = self._own_model() if is_own else self._named_model()
        lines = ["import joblib"] if is_own else []
        lines += ["import numpy as np", "import pandas as pd", "from sklearn import metrics"]
        lines += [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(imports.items())]
        text_options = ', keep_default_na=False, na_values=""' if is_own else ""
        target_type = "float" if self._cases.classes is None else "int"
        start = _START.format(imports="\n".join(lines), text_options=text_options, target_type=target_type)
        return "\n".join([start + making, *self._fitting(), *self._scoring(), ""])

    def _own_model(self) -> tuple[dict[str, set[str]], str]:
        """The imports and the lines that make an unfitted copy of the user's model."""
        making = _OWN_MODEL.format(seed=self._analysis.choices.seed)
        if self._cases.labels is not None:
            making += f"y = np.array({self._cases.labels.tolist()!r})[y]\n"
        return {"sklearn.base": {"clone"}}, making

    def _named_model(self) -> tuple[dict[str, set[str]], str]:
        """The imports and the lines that encode the features, and make a built-in model."""
        is_numeric = self._cases.schema.is_numeric[self._kept]
        making = _ENCODING.format(
            numbers=np.flatnonzero(is_numeric).tolist(), categories=np.flatnonzero(~is_numeric).tolist()
        )
        imports = {module: set(names) for module, names in _ENCODING_IMPORTS.items()}
        learner = subset_learner(self._analysis, self._analysis.model_key, self._bench.subset.dropped())
        estimator = learner.unfitted(self._cases.learnable(self._bench.subset.rows()))
        if isinstance(estimator, NearestClassifier | NearestRegressor):
            name = "KNeighborsRegressor" if self._cases.classes is None else "KNeighborsClassifier"
            imports["sklearn.neighbors"] = {name}
            return imports, f'{making}{_DISTANCES}model = {name}({estimator.n_neighbors}, metric="precomputed")'
        if isinstance(estimator, Logistic):
            estimator = LogisticRegression(**estimator.get_params())
        for part in (estimator, *parts_of(estimator)):
            imports.setdefault(_public_module(part), set()).add(type(part).__name__)
        return imports, f"{making}\nmodel = {estimator!r}"

    def _class(self, code: int) -> str:
        """A class as the script knows it: by its name for the user's own model, and otherwise by its code."""
        labels = self._cases.labels
        return repr(labels.tolist()[code] if labels is not None and self._model.encodes_itself else code)

    def _fitting(self) -> list[str]:
        """The lines that train the model, and predict the validation set."""
        options = plan_fit(self._model.estimator, weighted=self._cases.weights is not None).weight_options
        weights = "".join(f', {option}=rows["weight"][subset]' for option in options)
        lines = [f"model.fit(X[subset], y[subset]{weights})"]
        cutoff = self._model.cutoff
        if cutoff is None:
            return [*lines, "predicted = model.predict(X[validation])"]
        positive = self._class(cutoff.positive)
        if hasattr(self._model.estimator, "predict_proba"):
            lines.append("scores = model.predict_proba(X[validation])")
        else:
            lines.append("scores = 1 / (1 + np.exp(np.outer(model.decision_function(X[validation]), [2, -2])))")
        return [
            *lines,
            f"is_positive = scores[:, list(model.classes_).index({positive})] >= {cutoff.value!r}",
            f"predicted = np.where(is_positive, {positive}, {self._class(1 - cutoff.positive)})",
        ]

    def _scoring(self) -> list[str]:
        """The lines that print the score in the goal's first metric."""
        metric = self._bench.goal.metric
        score = _SCORES.get(metric.name)
        if score is None:
            labels = "" if metric.positive is None else f"labels=[{self._class(metric.positive)}], "
            kind = metric.name.partition(":")[0]
            score = f'metrics.{kind}_score(truth, predicted, {labels}average="macro", zero_division=0)'
        return ["truth = y[validation]", f"score = {score}", "print(score)"]


def _public_module(estimator: Any) -> str:
    """The module from which an estimator's class is imported, without scikit-learn's private parts."""
    return str(type(estimator).__module__).partition("._")[0]
