"""Measure how new cases differ from the training rows, without using their targets."""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from ..arrays import Floats, Mask, Rows
from ..reliability.evaluation import auroc
from ..tables.new_rows import RowReader
from ..tables.schema import UNSEEN

COMPARED = 3_000
"""The largest number of rows that are compared from each side."""
FEWEST = 30
"""The number of rows that each side needs for a classifier to be tried."""
_MIN_SHIFT = 0.05
FALSE_ALARMS = 0.01
_FOLDS = 3
_TREES = 40
_DEPTH = 6
_MIN_IMPORTANCE = 0.1
_MIN_AUC_LOSS = 0.02
_MIN_AUC = 0.55
_MIN_CATEGORY_ROWS = 5
_MISSING = -2.0


@dataclass(frozen=True)
class ColumnShift:
    """The change in one column's distribution between the training rows and the new rows."""

    column: str
    size: float
    """The smallest share of the cases that would have to change for both sides to look alike."""
    moved: bool
    """Whether the shift is both significant and more than negligible."""
    what: str
    """The values whose share changed most. `old` and `new` are their shares."""
    old: float
    new: float


@dataclass(frozen=True)
class Drift:
    """How new rows differ from the training rows, in each column and in all together."""

    columns: list[ColumnShift]
    """Each column's shift: first those that have drifted, and the largest first."""
    auc: float | None
    """How well a classifier tells new rows from old: 0.5 is not at all. None with too few rows."""
    differs: bool
    """Whether that AUC is both significant and more than negligible."""
    leans_on: list[str]
    """The features by which the classifier tells the two sides apart."""

    @property
    def moved(self) -> list[ColumnShift]:
        """The columns that have drifted."""
        return [shift for shift in self.columns if shift.moved]


def measure_drift(reader: RowReader, training: Rows, new: Floats, groups: Rows | None) -> Drift:
    """Compare new rows with the training rows, column by column and with a classifier.

    `groups` are those of the `new` rows, if they are known. In the tests of significance a group counts as one case.
    """
    cases = reader.cases
    rows = np.sort(np.random.default_rng(0).permutation(training)[:COMPARED])
    old_groups = np.arange(len(rows)) if cases.structure.groups is None else cases.structure.groups[rows]
    if groups is None:  # rows of a group most likely follow each other
        groups = np.arange(len(new)) * len(np.unique(old_groups)) // len(rows)
    counts = [effective_size(one) for one in (old_groups, groups)]
    old = cases.values[rows]
    noise = sum(1 / count for count in counts)
    old, new = _merge_rare_categories(old, new, ~cases.schema.is_numeric)
    chance = np.sqrt(np.log(2 * old.shape[1] / FALSE_ALARMS) / 2 * noise)
    shifts = []
    for feature, name in enumerate(cases.schema.names):
        compare = _numeric_shift if cases.schema.is_numeric[feature] else _categorical_shift
        size, usual, what, was, now = compare(reader, feature, old[:, feature], new[:, feature])
        has_drifted = bool(size >= max(usual * np.sqrt(noise) + chance, _MIN_SHIFT))
        shifts.append(ColumnShift(name, size, has_drifted, what, was, now))
    shifts.sort(key=lambda shift: (not shift.moved, -shift.size))
    if min(len(old), len(new)) < FEWEST or min(counts) < 2 * _FOLDS:
        return Drift(shifts, None, False, [])
    auc, shares, losses = _domain_classifier(old, new, old_groups, groups)
    differs = bool(auc >= max(0.5 + 3 * np.sqrt(noise / 12), _MIN_AUC))
    # A forest also spends splits on noise, and shuffling a column costs nothing if others are correlated with it.
    names = cases.schema.names
    moved = {shift.column for shift in shifts if shift.moved}
    important = [at for at in np.argsort(-shares) if shares[at] >= _MIN_IMPORTANCE]
    leans_on = [names[at] for at in important if names[at] in moved or losses[at] >= _MIN_AUC_LOSS]
    return Drift(shifts, auc, differs, leans_on if differs else [])


def _merge_rare_categories(old: Floats, new: Floats, is_category: Mask) -> tuple[Floats, Floats]:
    """Merge the rare categories with the new ones.

    Only a new row can have a category that the table lacks, which would give it away even without any drift.
    """
    both = np.vstack([old, new])
    for feature in np.flatnonzero(is_category):
        codes, counts = np.unique(old[:, feature], return_counts=True)
        column = both[:, feature]
        column[~np.isin(column, codes[counts >= _MIN_CATEGORY_ROWS]) & ~np.isnan(column)] = UNSEEN
    return both[: len(old)], both[len(old) :]


def effective_size(groups: Rows) -> float:
    """Count how many independent cases some rows are worth, if the rows of a group are alike."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def _numeric_shift(reader: RowReader, feature: int, old: Floats, new: Floats) -> tuple[float, float, str, float, float]:
    """Measure a numeric column's shift: the Kolmogorov distance or, if it is larger, the change in the share missing.

    Returns the distance, its bias (which is 0), the values that changed most, and their old and new shares.
    """
    sides = [np.sort(one[~np.isnan(one)]) for one in (old, new)]
    found = [("missing", 1 - len(sides[0]) / len(old), 1 - len(sides[1]) / len(new))]
    if len(cuts := np.unique(np.concatenate(sides))):
        below = [np.searchsorted(side, cuts, "right") / len(one) for side, one in zip(sides, (old, new), strict=True)]
        above = [share[-1] - share for share in below]
        for words, (before, after) in (("above", above), ("up to", below)):
            at = int(np.abs(after - before).argmax())
            found.append((f"{words} {reader.words(feature, cuts[at])}", float(before[at]), float(after[at])))
    what, was, now = max(found, key=lambda one: (round(abs(one[2] - one[1]), 9), one[2] > one[1]))
    return abs(now - was), 0, what, was, now


def _categorical_shift(
    reader: RowReader, feature: int, old: Floats, new: Floats
) -> tuple[float, float, str, float, float]:
    """Measure a categorical column's shift by the total variation distance.

    Returns the distance, its bias for a sample of one, the category that grew most, and its old and new shares.
    """
    codes, members = np.unique(np.nan_to_num(np.r_[old, new], nan=_MISSING), return_inverse=True)
    was, now = (np.bincount(side, minlength=len(codes)) / len(side) for side in np.split(members, [len(old)]))
    both = np.bincount(members) / len(members)
    at = int((now - was).argmax())
    special = {_MISSING: "missing", UNSEEN: "a new or rare category"}
    what = special.get(codes[at]) or f"“{reader.words(feature, codes[at])}”"
    usual = float(np.sum(np.sqrt(both * (1 - both) / (2 * np.pi))))
    return float(np.abs(now - was).sum() / 2), usual, what, float(was[at]), float(now[at])


def _domain_classifier(old: Floats, new: Floats, old_groups: Rows, new_groups: Rows) -> tuple[float, Floats, Floats]:
    """Cross-validate a forest that tells new rows from old.

    Returns its AUC, each feature's importance, and the AUC that is lost when that feature is shuffled.
    """
    rng = np.random.default_rng(0)
    is_new = np.repeat([False, True], [len(old), len(new)])
    values = np.vstack([old, new]).clip(-1e30, 1e30)
    members = (np.unique(groups, return_inverse=True)[1] for groups in (old_groups, new_groups))
    folds = np.concatenate([rng.permutation(one.max() + 1)[one] % _FOLDS for one in members])
    auc = 0.0
    shares = np.zeros(old.shape[1])
    losses = np.zeros(old.shape[1])
    for test in (folds == fold for fold in range(_FOLDS)):
        forest = RandomForestClassifier(_TREES, max_depth=_DEPTH, min_samples_leaf=5, random_state=0)
        forest.fit(values[~test], is_new[~test])
        area = auroc(forest.predict_proba(values[test])[:, 1], is_new[test]) or 0.0
        auc += area
        shares += forest.feature_importances_
        for feature in np.flatnonzero(forest.feature_importances_ >= _MIN_IMPORTANCE):
            shuffled = values[test]
            shuffled[:, feature] = rng.permutation(shuffled[:, feature])
            losses[feature] += area - (auroc(forest.predict_proba(shuffled)[:, 1], is_new[test]) or 0.0)
    return max(auc / _FOLDS, 0.5), shares / _FOLDS, losses / _FOLDS
