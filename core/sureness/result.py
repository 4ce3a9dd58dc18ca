"""The runs of a sureness measurement, and their summary."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from statistics import fmean, median_low
from typing import Any, Self

import numpy as np
from scipy.special import stdtrit

from ..models.metrics import format_gap
from ..summary import Summarized
from ..tables.groups import plural
from ..words import counted
from .goal import baseline_note, meets
from .run import Run, run_as_json
from .sufficient import Sufficiency

_SETTLED = 0.01
_SUMMARY = (
    "sufficient_size",
    "sufficient_size_low",
    "sufficient_size_high",
    "verdict",
    "counterpart_score",
    "sureness",
    "convergence_rate",
    "mean_size",
    "sd_size",
    "min_size",
    "max_size",
    "mean_score",
    "sd_score",
    "mean_held_out_score",
    "noise_reduction",
    "lower_bound",
    "upper_bound",
    "sureness_per_attribute",
    "margin_of_error",
    "splits_needed",
    "fits",
    "model",
    "strategy",
    "metric",
    "pool_size",
    "step",
    "unit",
    "notes",
    "over",
    "mean_features",
)


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None


def _sd(values: list[float]) -> float | None:
    return float(np.std(values, ddof=1)) if len(values) > 1 else None


@dataclass(frozen=True, repr=False, eq=False)
class SurenessResult(Summarized):
    """What `measure_sureness` returns.

    The sufficient size is about random subsets. The other figures are over the runs that converged, or None.
    """

    runs: list[Run]
    seconds: float
    model: str
    strategy: str
    metrics: dict[str, str]
    """Each criterion's name and title."""
    step: int
    features: int
    fewest_possible: int
    setup_notes: list[str]
    baseline_scores: list[float] | None = None
    unit: str = "case"
    """What the sizes count: "case", or what one group is called."""
    pools_vary: bool = False
    stop_lacks_a_class: bool = False
    over: str = "rows"
    stand_ins: list[list[str]] = field(default_factory=list)
    """If features were searched: the groups of strongly correlated ones."""
    stopped_early: bool = False
    sufficiency: Sufficiency | None = None
    margins: list[float | None] = field(default_factory=list)
    """For each criterion that is relative to the whole training set, its margin."""
    counterpart_title: str | None = None
    """The title of the score that stands beside a goal on recall or precision."""
    is_preview: bool = False
    """Whether no search has ended yet, so that only the sufficient size and its curve mean anything."""

    @property
    def verdict(self) -> str:
        """Either "sufficient", or why no size is: "out of reach", "baseline", "no skill" or "untested"."""
        if self._is_met_by_baseline:
            return "baseline"
        return "untested" if self.sufficiency is None else self.sufficiency.verdict

    @property
    def shows_nothing(self) -> bool:
        """Whether meeting the goal says nothing about the model, so that no sureness may be claimed."""
        return self.verdict in ("baseline", "no skill")

    @property
    def _claimed(self) -> Sufficiency | None:
        """The sufficient size and its curve, unless meeting the goal shows nothing."""
        return None if self.shows_nothing else self.sufficiency

    @property
    def sufficient_size(self) -> int | None:
        """The size from which on the mean test score of random subsets meets the goal. If None, see `verdict`."""
        return self._claimed.size if self._claimed else None

    @property
    def sufficient_size_low(self) -> int | None:
        """The lower end of its 95% interval; None if that lies outside the sizes that were tried."""
        return self._claimed.low if self._claimed else None

    @property
    def sufficient_size_high(self) -> int | None:
        """The upper end of its 95% interval; None if that lies beyond the whole training set."""
        return self._claimed.high if self._claimed else None

    @property
    def counterpart_score(self) -> float | None:
        """At the sufficient size: the specificity under a goal on recall, or the recall under one on precision."""
        return self._claimed.counterpart if self._claimed else None

    @property
    def noun(self) -> str:
        """What the sizes count, as a sentence names it: "row", or a group such as "patient"."""
        return "row" if self.unit == "case" else self.unit

    @property
    def nouns(self) -> str:
        """The plural of `noun`."""
        return plural(self.noun)

    def counted(self, size: int) -> str:
        """Write a size with its noun: `1 row`, `40 patients`."""
        return counted(size, self.noun, self.nouns)

    @property
    def by_ratio(self) -> list[Self]:
        """A result for each size of training set that was asked for, the smallest first."""
        runs: dict[float, list[Run]] = {}
        for run in self.runs:
            key = (run.ratio or 0) if self.pools_vary else run.pool_size
            runs.setdefault(key, []).append(run)
        return [replace(self, runs=runs[key]) for key in sorted(runs)]

    @property
    def _is_met_by_baseline(self) -> bool:
        if self.sufficiency is not None and self.sufficiency.verdict == "baseline":
            return True
        wanted = np.mean([run.thresholds for run in self.runs], axis=0)
        return self.baseline_scores is not None and bool(meets(np.array(self.baseline_scores), wanted))

    @property
    def _converged(self) -> list[Run]:
        return [run for run in self.runs if run.converged]

    @property
    def metric(self) -> str:
        """The name of the first criterion's metric, in which scores are reported."""
        return next(iter(self.metrics))

    @property
    def pool_size(self) -> int:
        """The size of the training set, or its mean if the runs' differ."""
        return round(fmean(run.pool_size for run in self.runs))

    @property
    def convergence_rate(self) -> float:
        """The share of the runs that met the goal."""
        return len(self._converged) / len(self.runs)

    @property
    def sureness(self) -> float | None:
        """Model Sureness: the mean share of the training set that is unused when a run stops."""
        return _mean(run.sureness for run in self._converged)

    @property
    def mean_size(self) -> float | None:
        """The mean size of the subsets at which the runs stop."""
        return _mean(run.size for run in self._converged)

    @property
    def mean_features(self) -> float | None:
        """The mean number of features that the runs keep."""
        return _mean(run.feature_share * self.features for run in self._converged)

    @property
    def feature_shares(self) -> dict[str, float]:
        """How often each feature is kept, if it ever is; the commonest first."""
        counts = Counter(name for run in self._converged for name in run.features)
        return {name: count / len(self._converged) for name, count in counts.most_common()}

    @property
    def typical_features(self) -> list[str]:
        """Every feature that most runs keep, and the next commonest up to the runs' median number of features.

        One that is strongly correlated with a commoner one is passed over.
        """
        if not self._converged:
            return []
        usual_count = median_low(len(run.features) for run in self._converged)
        typical: list[str] = []
        for name, share in self.feature_shares.items():
            is_covered = any(name in group and not set(group).isdisjoint(typical) for group in self.stand_ins)
            if share > 0.5 or (len(typical) < usual_count and not is_covered):
                typical.append(name)
        return typical

    @property
    def sd_size(self) -> float | None:
        """The standard deviation of the subsets' sizes."""
        return _sd([run.size for run in self._converged])

    @property
    def min_size(self) -> int | None:
        """The size of the smallest subset that met the goal."""
        return min((run.size for run in self._converged), default=None)

    @property
    def max_size(self) -> int | None:
        """The size of the largest subset at which a run stopped."""
        return max((run.size for run in self._converged), default=None)

    @property
    def mean_score(self) -> float | None:
        """The subsets' mean validation score, which is optimistic since it stopped the runs."""
        return _mean(run.score for run in self._converged)

    @property
    def sd_score(self) -> float | None:
        """The standard deviation of the subsets' validation scores."""
        return _sd([run.score for run in self._converged])

    @property
    def mean_held_out_score(self) -> float | None:
        """The subsets' mean score on the test set."""
        return _mean(run.held_out_score for run in self._converged if run.held_out_score is not None)

    @property
    def mean_held_out_counterpart(self) -> float | None:
        """The subsets' mean test score in the metric of `counterpart_title`."""
        return _mean(run.held_out_counterpart for run in self._converged if run.held_out_counterpart is not None)

    @property
    def noise_reduction(self) -> float | None:
        """The subsets' mean test score minus the whole training set's. Above 0, leaving rows out helped."""
        pairs = ((run.held_out_score, run.full_held_out_score) for run in self._converged)
        return _mean(own - full for own, full in pairs if own is not None and full is not None)

    @property
    def lower_bound(self) -> float | None:
        """A lower bound on the best possible sureness: that of the smallest subset found."""
        return max((run.sureness for run in self._converged), default=None)

    @property
    def upper_bound(self) -> float:
        """An upper bound on the best possible sureness: no subset has under one row a class, or two for regression."""
        fewest_rows = min([self.fewest_possible, *(run.size for run in self._converged)])
        most_rows = max(run.pool_size for run in self.runs)
        features = 1 if self.over == "rows" else self.features
        return 1 - fewest_rows / most_rows / features

    @property
    def sureness_per_attribute(self) -> float | None:
        """Model Sureness divided by the number of features."""
        return None if self.sureness is None else self.sureness / self.features

    @property
    def fits(self) -> int:
        """The number of subsets that the searches tried."""
        return sum(run.fits for run in self.runs)

    @property
    def sureness_by_split(self) -> list[float]:
        """Each split's mean sureness. Repeats share a validation set, so only splits count as independent."""
        splits: dict[int, list[float]] = {}
        for run in self._converged:
            splits.setdefault(run.split, []).append(run.sureness)
        return list(map(fmean, splits.values()))

    @property
    def margin_of_error(self) -> float | None:
        """Half of the 95% interval for the sureness that endless splits would give."""
        means = self.sureness_by_split
        spread = _sd(means)
        if spread is None:
            return None
        margin = float(stdtrit(len(means) - 1, 0.975) * spread / math.sqrt(len(means)))
        # Runs stop when they happen to agree, so their spread then understates the truth.
        return max(margin, _SETTLED) if self.stopped_early else margin

    @property
    def splits_needed(self) -> int | None:
        """About how many splits would settle the sureness to within one point."""
        done = len({run.split for run in self.runs})
        margin = self.margin_of_error
        return None if margin is None else max(2, math.ceil(done * (margin / _SETTLED) ** 2))

    @property
    def notes(self) -> list[str]:
        """Warnings about the runs, the table and its split, as sentences."""
        return self._with_table_notes(self._own_notes)

    @property
    def _own_notes(self) -> list[str]:
        notes = list(self.setup_notes)
        missed = [run for run in self.runs if not run.converged]
        if self._is_met_by_baseline:
            notes.append(baseline_note(self.metric))
        if capped := sum(run.capped for run in self._converged):
            notes.append(f"{capped:,} of {len(self.runs):,} runs were still shrinking at the cap on steps.")
        if not missed:
            return notes
        scores = np.array([run.scores for run in missed])
        worst = int(np.argmax((scores < [run.thresholds for run in missed]).sum(axis=0)))
        metric, title = list(self.metrics.items())[min(worst, len(self.metrics) - 1)]
        shortfall = np.mean([run.thresholds[worst] - run.scores[worst] for run in missed], dtype=float)
        cut_short = any(run.capped for run in missed)
        note = (
            f"{len(missed):,} of {len(self.runs):,} runs missed the goal "
            f"{'within the cap on steps' if cut_short else 'even with the whole training set'}, on average by "
            f"{format_gap(metric, shortfall)} of {title}. They are left out of the means."
        )
        if len(missed) > len(self.runs) / 2 and not cut_short:
            note += " Lower the goal, or aim to come within a margin of the whole training set's score."
        return [*notes, note]

    def tipping_counts(self, count: int) -> list[tuple[int, int]]:
        """The rows that most often decided a run, each with its count. A row that did so only once is left out."""
        tips = Counter(row for run in self.runs for row in run.tipping_rows.tolist())
        return [(row, times) for row, times in tips.most_common(count) if times > 1]

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `surelens sureness`. It leaves out the time taken, so that the seed alone settles it."""
        names = _SUMMARY if self.over == "rows" else (*_SUMMARY, "feature_shares", "typical_features", "stand_ins")
        summary = {name: getattr(self, name) for name in names}
        return summary | {"runs": [run_as_json(run) for run in self.runs]}

    def __repr__(self) -> str:
        reached = f"{len(self._converged)} of {len(self.runs)} runs converged"
        if self.shows_nothing:
            return f"<SurenessResult: no claim ({self.verdict}), {reached}>"
        if self.sureness is None:
            return f"<SurenessResult: {reached}>"
        needed = f"{self.mean_size:.1f} of {self.pool_size} {self.nouns}"
        figures = f"sufficient size {self.sufficient_size}, sureness {self.sureness:.3f}"
        return f"<SurenessResult: {figures}, {needed}, {reached}>"
