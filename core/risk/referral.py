"""A model with its chance of error and its policy for manual review, which scores and checks new cases."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, Rows
from ..errors import InputError, check_range
from ..models.conformal import conformal_limit
from ..parallel import Progress, Workers, no_progress
from ..reading.cells import column_name
from ..reading.frames import as_pandas
from ..summary import Summarized
from ..tables.arguments import column_for
from ..tables.export import with_columns
from ..tables.new_rows import NewRows
from ..tables.new_sources import NewSource
from ..words import number, percent
from .assessor import Assessed, Assessor
from .calibrated import AssessedRows, CalibratedModel
from .check import Check, Tally, bounds_from
from .drift import Drift
from .limits import budget_limit
from .over_time import PeriodTally
from .performance import Performance
from .policy import ReviewPolicy
from .predictions import further_columns
from .referral_notes import policy_notes, risk_notes
from .scoring import FindReasons, probabilities, progress_within
from .words import NO_GUARANTEE, outside_words, risk_words


class Referral(Summarized):
    """A model with its chance of error and its policy for manual review, as `calibrate_risk` returns it.

    Attributes
    ----------
    model, refitted : the model's name, and whether it was trained here.
    refer, max_error, max_missed : the review budget, the error guarantee and the guarantee on misses; two are None.
    limit : a case goes to manual review if it is unlike the training data, or if its `risk` is above this limit. The
        limit is −∞ if every case is reviewed.
    miss_cost : the threshold's cost ratio. A negative prediction's `risk` is multiplied by it before it is compared
        with the limit. Under `max_missed`, only negative predictions are compared with the limit.
    held_out : the policy's workload and errors on rows that had no part in the model, the risk or the limit.
    """

    def __init__(
        self,
        assessor: Assessor,
        calibrated: CalibratedModel,
        policy: ReviewPolicy,
        *,
        refitted: bool,
        tested_on: str = "test rows",
        saved_limit: float | None = None,
        summarized: Callable[[Check], Check],
        find_reasons: FindReasons,
    ) -> None:
        """Apply a policy to a calibrated model.

        `summarized` adds a headline to the result of `check`. A `saved_limit` must be one for this very policy.
        """
        self._summarized = summarized
        self.find_reasons = find_reasons
        self.assessor = assessor
        self.calibrated = calibrated
        self.policy = policy
        self.tested_on = tested_on
        self._cases = assessor.learner.cases
        self._reader = assessor.neighbor_search.reader
        self.is_number = self._cases.classes is None
        self.model = assessor.learner.model.words(refitted=refitted)
        self.refitted = refitted
        self.refer = policy.refer
        self.max_error = policy.max_error
        self.max_missed = policy.max_missed
        self.miss_cost = policy.miss_cost
        limit = policy.limit(self._cases, calibrated) if saved_limit is None else saved_limit
        self.is_possible = limit is not None
        self.limit = -np.inf if limit is None else limit

    def _by_fold(self, choose: Callable[[Mask], float], final: float) -> Floats:
        """Choose a value without each fold, and append the `final` one, so that `Assessed.folds` indexes the result."""
        folds = self.calibrated.calibration.assessed.folds
        return np.array([*(choose(folds != fold) for fold in range(folds.max() + 1)), final])

    @cached_property
    def _limits(self) -> Floats:
        """The review limit for each fold, and last the limit for new cases."""

        def without_a_fold(used: Mask) -> float:
            if not self.is_possible:
                return self.limit
            if self.refer is not None:  # it rests on no row's target, so the table sends the share that new cases will
                share = np.mean(self.policy.priority(self.calibrated.as_for_new_cases) > self.limit)
                return budget_limit(self.policy.priority(self.calibrated.calibration.assessed), float(share))
            limit = self.policy.limit(self._cases, self.calibrated, used)
            return -np.inf if limit is None else limit

        return self._by_fold(without_a_fold, self.limit)

    @cached_property
    def _conformal_factors(self) -> Floats:
        """An interval's half width in multiples of the expected error, for each fold and last for new cases."""
        assessed_rows = self.calibrated.calibration
        ratios = assessed_rows.errors(self._cases).values / assessed_rows.assessed.risk
        usable = self.calibrated.independent & ~assessed_rows.assessed.outside
        return self._by_fold(lambda used: conformal_limit(ratios[usable & used]), conformal_limit(ratios[usable]))

    def _half_widths(self, assessed: Assessed) -> Floats:
        """Give each prediction interval's half width; NaN for classes, out of distribution, or with too few rows."""
        if not self.is_number:
            return np.full(len(assessed.risk), np.nan)
        half_width = self._conformal_factors[assessed.folds] * assessed.priority
        return np.where(np.isfinite(half_width), half_width, np.nan)

    @property
    def tested(self) -> AssessedRows:
        """The rows on which the policy is measured."""
        return self.calibrated.tested

    @cached_property
    def held_out(self) -> Performance:
        """The policy's workload and errors on rows that had no part in the model, the risk or the limit."""
        tested = self.tested
        assessed = tested.assessed
        referred = self.referred(assessed)
        weak_ru = self.calibrated.weak_ru[np.isin(self.calibrated.tested.rows, tested.rows)]
        return Performance.of(
            self._cases,
            tested,
            self.policy,
            referred,
            weak_ru,
            self._half_widths(assessed),
            is_as_fitted=self.assessor.learner.model.is_as_fitted,
        )

    @property
    def notes(self) -> list[str]:
        """All notes on the table, the model, the policy and the chance of error."""
        return self._with_table_notes([*self.model_notes, *self.policy_notes, *self.risk_notes])

    @property
    def model_notes(self) -> list[str]:
        """The notes on the model, and on how it was trained here."""
        model = self.assessor.learner.model
        return list(model.training_notes(self._cases) if self.refitted else model.notes)

    @property
    def risk_notes(self) -> list[str]:
        """The notes on how far the chance of error can be trusted."""
        return risk_notes(self)

    @property
    def policy_notes(self) -> list[str]:
        """The notes on what the policy could not achieve, or assumes."""
        return policy_notes(self)

    def order(self, assessed: Assessed) -> Rows:
        """Sort cases for review: those that are unlike the training data first, and then by falling priority.

        Those that a scope of use leaves to the model come last.
        """
        priority = self.policy.priority(assessed)
        is_decided = (assessed.blocks > 0) & np.isfinite(priority)
        return np.lexsort((-np.nan_to_num(assessed.risk, nan=np.inf), -priority, is_decided))

    def referred(self, assessed: Assessed) -> Mask:
        """Mark the cases that go to manual review."""
        priority = self.policy.priority(assessed)
        return np.isinf(priority) | (priority > self.limits_for(assessed))

    def limits_for(self, assessed: Assessed) -> Floats:
        """Give each case's review limit. A cross-validated row has its fold's."""
        return self._limits[assessed.folds]

    def policy_reason(self, risk: float) -> str:
        """Say why the policy sends a case with this chance of error to manual review."""
        words = risk_words(risk, is_number=self.is_number)
        return words if self.is_possible else f"{words} {NO_GUARANTEE}"

    def intervals(self, assessed: Assessed) -> tuple[Floats, Floats]:
        """Give the ends of each 90% prediction interval.

        They are missing for a case that is unlike the training data, or if the validation set is too small.
        """
        half_width = self._half_widths(assessed)
        floor = 0 if np.nanmin(self._cases.y) >= 0 else -np.inf
        return np.maximum(assessed.predictions.predicted - half_width, floor), np.maximum(
            assessed.predictions.predicted + half_width, floor
        )

    def verdicts(self, assessed: Assessed, *, risk_interval: bool = False) -> pd.DataFrame:
        """Tabulate the columns that `score` adds, for cases that have been assessed."""
        predictions = assessed.predictions
        referred = self.referred(assessed)
        labels = self._cases.labels
        reasons = np.full(len(referred), "", dtype=object)
        for row in np.flatnonzero(referred).tolist():
            why = assessed.why_outside[row]
            failure = predictions.failures[row]
            reasons[row] = " ".join(filter(None, [why and outside_words(why), failure]))
            if not reasons[row]:
                reasons[row] = self.policy_reason(assessed.risk[row])
        predicted: Any = predictions.predicted
        if labels is not None:  # with a gap among them, whole numbers would turn into fractions
            predicted = pd.Series(labels, dtype=object if (predicted < 0).any() else None).reindex(predicted).array
        columns = {"prediction": predicted, "risk": assessed.risk, "refer": referred, "outside": assessed.outside}
        found = pd.DataFrame(columns).assign(reason=pd.Series(reasons, dtype="str"))
        if self.is_number:
            found["low"], found["high"] = self.intervals(assessed)
        if risk_interval and self.is_number:
            raise InputError("Only a chance of error has an interval of its own. For a number, use low and high.")
        if risk_interval:
            found["risk_low"], found["risk_high"] = assessed.risk_interval
        return found

    def source(self, new: Any) -> NewSource:
        """Open new cases, from a DataFrame, an array or a file, to be read as the table was."""
        return NewSource(new, self._reader, further_columns(self.assessor.learner.model, self._cases))

    def assessed(
        self, source: NewSource, progress: Progress = no_progress, scheduler: str | None = None
    ) -> Iterator[tuple[NewRows, Assessed]]:
        """Yield each piece of the new rows with its assessment."""
        for piece in self.assessor.of_pieces(source.pieces(), scheduler or 1):
            yield piece
            progress(source.done)

    def explained(
        self, source: NewSource, reasons: int, workers: Workers | None = 1, progress: Progress = no_progress
    ) -> Iterator[tuple[NewRows, Assessed, pd.DataFrame]]:
        """Yield each piece of the new rows with its assessment, and with its probabilities and `reasons`.

        Without `workers`, the reasons are found by as many processes as save time.
        """
        check_range("reasons", reasons, 0, math.inf, whole=True)
        done = 0.0
        for rows, assessed in self.assessed(source, scheduler=workers if isinstance(workers, str) else None):
            added = probabilities(self.assessor, assessed.predictions)
            if reasons:
                within = partial(progress_within, progress, done, source.done)
                predicted = assessed.predictions.predicted
                added = added.join(self.find_reasons(rows, predicted, int(reasons), workers or -1, within))
            yield rows, assessed, added
            done = source.done
            progress(done)

    def score(
        self,
        new: Any,
        *,
        risk_interval: bool = False,
        reasons: int = 0,
        jobs: int | None = 1,
        scheduler: str | None = None,
        progress: Progress = no_progress,
    ) -> pd.DataFrame:
        """Give a verdict on every row of a DataFrame, an array or a file, in order.

        The added columns are the `prediction`, its chance of error (`risk`), whether it goes to manual review
        (`refer`), whether the case is unlike the training data (`outside`), the `reason` for review, and the model's
        `probability`. For a numeric target, `risk` is the expected error, and `low` and `high` bound a 90% prediction
        interval.

        Parameters
        ----------
        risk_interval : add the 95% CI of a chance of error, as `risk_low` and `risk_high`.
        reasons : add this many of the values that push hardest towards each decision, as `reason_1` and so on.
        jobs : the number of processes that find those; -1 or None for as many as save time.
        scheduler : the address of a Dask scheduler, whose workers share the rows.
        progress : a function that is told the share of the rows that is done.
        """
        source = self.source(new)
        pieces = [
            (rows.cells, self.verdicts(assessed, risk_interval=risk_interval).join(added))
            for rows, assessed, added in self.explained(source, reasons, scheduler or jobs, progress)
        ]
        own = pd.concat([cells for cells, _ in pieces]) if source.frame is None else source.frame
        return with_columns(own, pd.concat([verdicts for _, verdicts in pieces]))

    def check(
        self,
        new: Any,
        y: Any = None,
        *,
        min: Mapping[str, float] | None = None,
        max: Mapping[str, float] | None = None,
        period: str | None = None,
        scheduler: str | None = None,
        progress: Progress = no_progress,
    ) -> Check:
        """Measure the drift of new cases, and the model's scores on those that have a target.

        Parameters
        ----------
        y : their targets, unless `new` has the target's column.
        min, max : bounds by name, on `outside`, `referred`, `expected_error`, `drift`, `kept_error`, or a score of
            `evaluate`. The result's `passed` says whether all hold.
        period : a column of dates or batches in `new`. The result's `over_time` then has the measures of each period.
        scheduler : as for `score`.
        progress : a function that is told the share of the rows that is done.
        """
        bounds = bounds_from(min or {}, max or {}, is_number=self.is_number)
        source = self.source(new)
        if y is not None and source.frame is None:
            raise InputError("A file brings its own targets, in the target's column. Leave out y.")
        targets = None if y is None else column_for(source.frame, as_pandas(y), "y")
        check = self.checked(self.assessed(source, progress, scheduler), lambda: source.name, targets, period=period)
        check = replace(check.against(bounds), notes=[*source.notes, *check.notes])
        return self._summarized(check)

    def checked(
        self,
        pieces: Iterable[tuple[NewRows, Assessed]],
        name: Callable[[], str],
        targets: "pd.Series[Any] | None" = None,
        drift: Drift | None = None,
        period: str | None = None,
    ) -> Check:
        """Sum up assessed pieces as a `Check` without bounds, reusing the `drift` if it is given.

        `name` is a function, since a file's full name is known only once it has been read.
        """
        tally = Tally(self._reader, self.assessor.neighbor_search.training)
        periods = None if period is None else PeriodTally(self.assessor, self.calibrated, column_name(period))
        target = self._reader.target
        for rows, assessed in pieces:
            own = rows.cells.get(target) if targets is None else targets.iloc[rows.cells.index]
            tally.sample(rows)
            tally.add(rows, assessed, self.referred(assessed), own)
            if periods is not None:
                periods.add(rows, assessed, own)
        unseen = self.calibrated.unseen.assessed
        inside = ~unseen.outside
        errors = self.calibrated.unseen.errors(self._cases).take(inside)
        usual = {"outside": float(unseen.outside.mean()), "referred": float(self.referred(unseen).mean())}
        return Check(
            self.model,
            name(),
            self.is_number,
            tally.rows,
            tally.outside / tally.rows,
            tally.referred / tally.rows,
            tally.risk / tally.risked if tally.risked else None,
            usual | {"expected_error": errors.average(unseen.risk[inside]) if inside.any() else None},
            drift or tally.drift(),
            tally.labelled,
            tally.unscored,
            tally.metrics(self._cases.positive, are_probabilities=self.assessor.confidence.model.gives_probabilities),
            [*self.notes, *tally.notes()],
            tally.notes(),
            [],
            None if periods is None else periods.over_time(has_targets=tally.labelled > 0),
        )

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the verdicts on the table's validation and test rows, or on all if they are cross-validated.

        The first columns are the `row`, its `target`, and whether it is a test row (`held_out`).
        """
        unseen = self.calibrated.unseen
        labels = self._cases.labels
        truth = self._cases.y[unseen.rows]
        held_out = np.isin(unseen.rows, self.tested.rows)
        own = {"row": unseen.rows, "target": truth if labels is None else labels[truth], "held_out": held_out}
        return with_columns(pd.DataFrame(own), self.verdicts(unseen.assessed, risk_interval=not self.is_number))

    def to_dict(self) -> dict[str, Any]:
        """Give the JSON of `surelens score`, without its counts of the new rows."""
        policy = {"refer": self.refer, "max_error": self.max_error, "max_missed": self.max_missed}
        policy |= {"miss_cost": self.miss_cost, "possible": self.is_possible}
        policy["limit"] = self.limit if np.isfinite(self.limit) else None
        about = {"model": self.model, "refitted": self.refitted}
        return about | {"policy": policy, "held_out": asdict(self.held_out), "notes": self.notes}

    def __repr__(self) -> str:
        found = self.held_out
        show = number if self.is_number else percent
        words = f"{found.referred:,} of {found.cases:,} {self.tested_on} go to manual review"
        if found.kept_error.value is not None:
            words += f", error {show(found.kept_error.value)} on the rest against {show(found.error)} on all"
        return f"<Referral by {self.model}: {words}>"
