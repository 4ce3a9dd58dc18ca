"""The `Analysis`: one table, its split, its models and its review policy, and the questions that can be asked of it.

Each feature is imported when it is first asked, since scikit-learn takes a second to load and `inspect` needs none.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import pandas as pd

from ..atomic import check_writable, output_file
from ..errors import InputError
from ..splits.splitter import Split
from ..storage.state import SUFFIX, is_export
from ..tables.options import TableOptions
from .inputs import Inputs, opening_from_state
from .labels.settings import USUAL_TOP
from .session import Session
from .shared.split_words import split_short
from .shared.table_notes import table_notes
from .table import OpenedTable

if TYPE_CHECKING:
    from ...components.server import Server
    from ..evaluation.result import Evaluation
    from ..labels.review import LabelReview
    from ..risk.check import Check
    from ..risk.referral import Referral
    from ..sureness.result import SurenessResult
    from .case.result import Explanation
    from .features.questions import FeatureContributions
    from .noise.questions import NoiseAnswer
    from .reliability.ru_questions import RUScores
    from .reliability.scope_questions import ScopeResult
    from .rules.questions import RuleSet


class Analysis:
    """A table, its split, its models and its review policy. Its methods give the answers of the app's pages.

    Without arguments, a method uses the analysis's own settings: the defaults, or what was set in the app. Keywords
    change them for that call alone. Every result has a `headline`, `notes`, and shows itself in a notebook.

    Parameters
    ----------
    data : a file, a DataFrame, what `read_table` returned, or a saved `.surelens` file.
    target : the column to predict. By default it is guessed.
    model : a name, an estimator or a model's file, or a list or a mapping of several, of which the first is the
        analysis's model. A fitted one is judged as it is if it comes with test rows. Any other is cloned and fitted to
        the training set. Without a model, the first column of `predictions` is judged, if any.
    as_fitted : judge a fitted model as it is on all rows, which must all be new to it. `FrozenEstimator` says the same.
    recalibrate : let a saved analysis take a model that predicts differently, or another threshold or split, and learn
        the chance of error anew. Otherwise it applies exactly what was saved, or refuses.
    cutoff : the threshold: a case is predicted positive from this score on. By default each model decides itself.
    positive : the class that sensitivity and the threshold are about; by default 1, true or yes, or else the rarer.
    raw : whether an unfitted estimator that is no pipeline gets the columns as they are, and not scaled and encoded.
    random_state : the seed of the split and of every method; by default 0, or that of a saved analysis.
    workspace : a folder to keep the analysis in, where the app finds it. By default it is in memory alone.
    jobs : the number of processes for the many fits. By default, and with -1, they are as many as save time.
    scheduler : the address of a Dask scheduler whose workers do those fits. Like `jobs`, it changes no result.
    progress : whether a terminal shows progress bars.
    **options : how to read and split the table, as for `read_table`: `test`, `group`, `time`, `kinds` and the others.

    Examples
    --------
    >>> analysis = Analysis("sample_data/visits.csv", model="knn")
    >>> round(analysis.evaluate().models[0].metrics["accuracy"].value, 3)
    0.612
    """

    def __init__(
        self,
        data: Any,
        target: Any = None,
        *,
        model: Any = None,
        cutoff: float | None = None,
        positive: Any = None,
        raw: bool = False,
        as_fitted: bool = False,
        recalibrate: bool = False,
        random_state: int | None = None,
        workspace: str | os.PathLike[str] | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: bool = False,
        **options: Unpack[TableOptions],
    ) -> None:
        inputs = Inputs.of(
            data,
            target,
            options,
            model,
            cutoff=cutoff,
            positive=positive,
            raw=raw,
            as_fitted=as_fitted,
            seed=random_state,
            recalibrate=recalibrate,
        )
        self._session = Session(inputs, workspace, jobs=jobs, scheduler=scheduler, progress=progress)
        self._server: Server | None = None

    @classmethod
    def load(cls, path: str | os.PathLike[str], **arguments: Any) -> Self:
        """Open a `.surelens` file. It holds your model's predictions; for new cases, give it again as `model`."""
        if not is_export(Path(path).name):
            raise InputError(
                f"{path} is not a saved analysis, whose name ends in {SUFFIX}. Use Analysis() for a table."
            )
        return cls(path, **arguments)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table, the split, the settings and all that was done in the app to one `.surelens` file.

        It also holds the model's predictions, its threshold, the fitted chance of error and the review limit.
        """
        from .calibration import export

        path = Path(path)
        if not is_export(path.name):
            raise InputError(f"A saved analysis's name ends in {SUFFIX}, so name it {path.stem}{SUFFIX}.")
        check_writable(path)
        with output_file(path) as draft, draft.open("wb") as file:
            export(*self._session.asking(), file)

    @property
    def table(self) -> OpenedTable:
        """The table as `read_table` gives it, with its `frame`, `X`, `y`, `notes` and `doubts`."""
        state = self._session.state
        return OpenedTable.of(state.table, opening_from_state(state))

    @property
    def split(self) -> Split:
        """The positions of the training (`pool`), validation (`stop`) and test (`held_out`) rows."""
        return self._session.state.split

    @property
    def headline(self) -> str:
        """The table in a sentence, as the Data page gives it."""
        from .data.headline import data_answer

        return data_answer(self._session.state)

    @property
    def notes(self) -> list[str]:
        """Every guess about the table and its split that could surprise, and then the text of each warning."""
        return list(dict.fromkeys(table_notes(self._session.state)))

    def evaluate(
        self,
        *,
        compare: str | Iterable[str] | None = None,
        by: Any = None,
        bands: Mapping[str, Any] | None = None,
        period: str | None = None,
        miss_cost: float | None = None,
        sensitivity: float | None = None,
    ) -> Evaluation:
        """Score the model with intervals, and find where it fails.

        Parameters
        ----------
        compare : the names of models to score on the same rows. By default, the analysis's other models.
        by : the columns whose subgroups are compared, or a mapping from names to a value for each row. By default,
            those that were chosen on the Model page.
        bands : for columns of numbers or dates, the limits between their subgroups, as in `{"age": [40, 65]}`.
        period : a column of dates or batches. The result's `over_time` then has the measures of each period.
        miss_cost, sensitivity : choose each model's threshold on the validation set, and score it on the test set: the
            cheapest if a missed case costs as much as so many false alarms, or the highest with that sensitivity.
        """
        from .model.questions import evaluate_models

        return evaluate_models(
            *self._session.asking(),
            compare=compare,
            by=by,
            bands=bands,
            period=period,
            miss_cost=miss_cost,
            sensitivity=sensitivity,
        )

    def features(self, *, rows: Any = None, **settings: Any) -> FeatureContributions:
        """Measure each column's mean contribution to the predictions, and how the prediction moves with one feature.

        Parameters
        ----------
        rows : the cases to average over, as positions, as a mask, or as "selection". By default all.
        column : the feature whose partial dependence is measured; by default the one that contributes most.
        """
        from .features.questions import measure_features

        return measure_features(*self._session.asking(), settings, rows)

    def reliability(
        self,
        *,
        refer: float | None = None,
        max_error: float | None = None,
        max_missed: float | None = None,
        scope: bool | None = None,
    ) -> Referral:
        """Learn each prediction's chance of error, and which cases should go to manual review.

        Parameters
        ----------
        refer : the review budget: the share of the cases that a person can review; by default a tenth.
        max_error : or an error guarantee: the most error among the rest, as a share or in the target's units.
        max_missed : or, for two classes, a guarantee on the share of the positive cases that is missed after review.
        scope : or review every case outside the scope of use, whose guarantee `max_error` then is.
        """
        from .reliability.questions import review_policy

        asked = {"refer": refer, "max_error": max_error, "max_missed": max_missed}
        return review_policy(*self._session.as_saved(), asked, scope)

    def scope(self, **settings: Any) -> ScopeResult:
        """Find a few readable blocks in which the model may decide alone, with a guaranteed error inside them.

        If blocks were edited in the app, the answer is about those, unless `max_blocks` asks for a new search.

        Parameters
        ----------
        max_error : the guarantee, as a share or in the target's units. By default it is half of the model's error, or
            more if the rows are too few to guarantee that.
        max_blocks : the most blocks; 5 by default.
        """
        from .reliability.scope_questions import find_scope

        return find_scope(*self._session.as_saved(), settings, self._session.rows.index)

    def score(
        self, new: Any, *, risk_interval: bool = False, reasons: int | None = None, **policy: Any
    ) -> pd.DataFrame:
        """Score new cases from a DataFrame or a file.

        The added columns are `prediction`, `risk`, `refer`, `outside`, `reason` and, for classes, `probability`.

        Parameters
        ----------
        risk_interval : add `risk_low` and `risk_high`.
        reasons : add this many of the values that push hardest towards each decision, as `reason_1` and so on.
        **policy : as for `reliability`.
        """
        from .reliability.questions import reasons_asked

        session = self._session
        count = reasons_asked(*session.asking(), reasons)
        referral = referral_for(self, new, policy)
        with session.progress_bar("Scoring the new cases") as show:
            return referral.score(
                new,
                risk_interval=risk_interval,
                reasons=count,
                jobs=session.processes,
                scheduler=session.workspace.scheduler,
                progress=show,
            )

    def explain(
        self, cases: Any = None, *, lock: Any = None, errors: Mapping[Any, float] | None = None, wanted: Any = None
    ) -> Explanation:
        """Say why the model predicts as it does for some cases, how firmly, and what would change its prediction.

        Parameters
        ----------
        cases : a row's number or a list of them, counted from 0; or new cases, in a DataFrame, a Series, a mapping
            from columns to values, or a file. By default it is the case of the Case page.
        lock : the features that no suggested change may touch, such as age and sex. By default those of the page.
        errors : for some numeric features, the standard deviation of their real error. By default those of the page.
        wanted : the class that a change is to bring about; by default the next likeliest. For a numeric target it is a
            value, "higher" or "lower"; by default half a standard deviation towards the median.
        """
        from .case.questions import explain_cases

        with self._session.progress_bar("Explaining the cases") as show:
            return explain_cases(
                *self._session.as_saved(), cases, lock=lock, errors=errors, wanted=wanted, progress=show
            )

    def check(
        self,
        new: Any,
        y: Any = None,
        *,
        min: Mapping[str, float] | None = None,
        max: Mapping[str, float] | None = None,
        period: str | None = None,
        **policy: Any,
    ) -> Check:
        """Measure how new cases differ from the training set, and the model's error on those that have a target.

        `min` and `max` are bounds, such as `max={"outside": 0.05}`. The result's `passed` says whether all hold.
        `period` names a column of dates or batches in `new`, and the result's `over_time` then has each period.
        """
        from ..risk.check import bounds_from

        is_number = self._session.state.table.task == "regression"
        bounds_from(min or {}, max or {}, is_number=is_number)  # refuses a bad bound before the long part
        referral = referral_for(self, new, policy)
        with self._session.progress_bar("Checking the new cases") as show:
            scheduler = self._session.workspace.scheduler
            return referral.check(new, y, min=min, max=max, period=period, scheduler=scheduler, progress=show)

    def ru_scores(self, new: Any = None, *, all_rows: bool = False, tune: bool = False, **settings: Any) -> RUScores:
        """Score how little the training set supports each case, whatever the model: 0 is best, and 1 worst.

        Parameters
        ----------
        new : the cases to score, in a DataFrame or a file. By default the test file's, or else the table's own rows.
        all_rows : whether the validation and test rows are neighbours too, unless a time or a test set defines them.
        tune : whether to suggest settings, as the result's `tuning`.
        **settings : those of `RUScorer`: `n_neighbors`, `outlier_ratio`, `outlier_sd`, `uncertain_ratio`,
            `uncertain_sd`, `uncertainty`, `metric` and `outlier_score`.
        """
        from .reliability.ru_questions import measure_support

        return measure_support(*self._session.asking(), settings, new=new, all_rows=all_rows, tune=tune)

    def noise(
        self,
        *,
        models: str | Iterable[str] | None = None,
        errors: Mapping[Any, float] | None = None,
        rank: bool | int = False,
        estimate: bool = False,
        **settings: Any,
    ) -> NoiseAnswer:
        """Score models as noise replaces the signal in the features (DDR curves).

        Parameters
        ----------
        models : their names. By default the analysis's model, a linear one and a tree.
        errors : for some numeric features, the standard deviation of their real error, in their own units. The
            result's `errors` then says what those would cost.
        rank : whether to find what the first model loses when one feature is pure noise, for the 30 most predictive
            features or for this many.
        estimate : whether to estimate how much of each column is signal already.
        levels : the DDR levels, from 0 (pure noise) to 1 (as measured), or how many evenly spaced ones. By default each
            curve gets 8, and up to 21 where it bends.
        draws : how often each level is repeated, with a new 75:25 split and new noise. By default 5, and up to 10
            until the curve has settled; 3 on a very wide table.
        max_rows : a larger table is sampled; 2,000 by default, and None for all rows.
        metric : "f1" (the default) or "accuracy"; for regression "r2" (the default) or "nmse".
        noise : "gaussian" (the default), "uniform", "heteroscedastic", which grows with the value, or "labels", which
            leaves the features alone and spoils the training targets.
        when : "always", or "in-use" to train on the data as measured and test under noise. Then a fitted model that is
            judged as it is meets the noise as it is.
        features : the names of those that get noise; all by default.
        constraint : whether a level fixes the "mean" of the features' ratios, or the mean of their "squares".
        """
        from .noise.questions import measure_noise

        return measure_noise(
            *self._session.asking(), settings, models=models, errors=errors, rank=rank, estimate=estimate
        )

    def sureness(self, **settings: Any) -> SurenessResult:
        """Measure how many random rows the model needs (the sufficient size), and its Model Sureness.

        The sufficient size is where the mean test score of random subsets reaches the goal. Model Sureness is the share
        of the training set that is unused when a run first meets the goal on its validation set.

        Parameters
        ----------
        metric : "accuracy" (the default), "balanced_accuracy", "f1", "recall:CLASS", "precision:CLASS" or "f1:CLASS";
            "r2" for regression; or a function of `(y_true, y_pred)` that is higher when better, or true when met. With
            a list all must be met, and the first is the reported score.
        threshold, within : the score to reach, or how far below the whole training set's it may be; one value, or one
            for each metric. Without either the goal is 0.95, or within 0.02 if even the whole training set misses that.
            Regression aims for within 0.02.
        splits, repeats : how many splits, and how many random orders within each. By default there are 50 splits, or
            20 in a search over features. A large table gets fewer, and stops once the answer has settled.
        preset : by default each split is 60:20:20, into a training set, a validation set that ends the search, and a
            test set that judges its result. "paper" splits 70:30 at random, scales on all rows, has no test set, and
            keeps the goal of 0.95.
        direction : "grow" adds rows until the goal is met; "shrink" removes them until it is first missed.
        strategy : how each step's rows are chosen. Only "random" measures Model Sureness. "margin" (the model's
            most uncertain), "k-center" (the least like the subset), "border" (the nearest to another class)
            and "cover" (those that correct most errors) search for a small subset.
        step : the rows added or removed at a time or, below 1, their share of the training set; 0.01 by default.
        max_steps : a run ends after this many steps.
        ratios : shares of the rows for the training set, each tried on `splits` splits.
        keep_going : when shrinking, go on past a miss, and keep the smallest subset that passed.
        prune : afterwards drop every row that the goal is met without. This too makes it a search.
        unit : with "groups", whole groups are added and removed, and every size counts groups.
        over : "features" searches for the fewest features. "both" then searches for rows with those and with ever
            more features; each run has that `frontier`. Sureness is then the share of the cells left out.
        """
        from .subsets.questions import measure_runs

        return measure_runs(*self._session.asking(), self._session.jobs, settings)

    def labels(
        self, *, top: int = USUAL_TOP, growth: bool = False, errors: Mapping[Any, float] | None = None
    ) -> LabelReview:
        """Find the labels that are most likely wrong, and the rows without one that are most worth labelling.

        The result has the `top` few as `suspects` and `to_label`.

        Parameters
        ----------
        growth : also measure the model's learning curves at several levels of noise. They say whether more data still
            helps, and how many training rows it is worth to halve an error of measurement.
        errors : the real errors for those curves, as standard deviations by feature; giving any implies `growth`. By
            default they are those of the Noise page or, without any, half of each measurement's standard deviation.
        """
        from .labels.questions import review_table_labels
        from .subsets.growth_jobs import growth_job

        workspace, state = self._session.asking()
        curves = growth_job(workspace, state, errors).result if growth or errors else None
        return review_table_labels(workspace, state, top, curves)

    def rule_set(self, *, all_rows: bool = False, **settings: Any) -> RuleSet:
        """Find plain rules that separate the classes. Without arguments, they include the edits made in the app.

        Parameters
        ----------
        method : "imhyper" gives hyperblocks, and "compact" a few accurate rules. "auto", the default, gives pure
            hyperblocks if a dozen will do, and else compact rules.
        n_rules : for compact rules, how many. By default cross-validation decides.
        describes : "labels", or "model" for rules about the model's predictions.
        max_impurity, min_size, minimize, time_limit : as for `HyperblockClassifier`. Left open, the first two are
            chosen so that the rules are few enough to read.
        bands : how many a numeric target is cut into.
        all_rows : learn from every row, unless a time or a test set defines the training set. No rows are then left
            to test the rules on. By default they are learned from up to 20,000 rows of the training set.
        """
        from .rules.questions import find_rule_set

        return find_rule_set(*self._session.asking(), settings, self._session.rows.index, all_rows=all_rows)

    def rules(self, **settings: Any) -> pd.DataFrame:
        """Return a row for each rule of `rule_set`, with its `name`, `condition` and `label`.

        `cases` and `purity` are about the training set. `rows` is the index of all your rows that the rule matches.
        """
        return self.rule_set(**settings).to_frame()

    def decisions(self, **settings: Any) -> pd.DataFrame:
        """For each of your rows, the `rule` that decides it, its `label`, and whether it is `inside` or only near."""
        return self.rule_set(**settings).decisions()

    def selection(self) -> pd.DataFrame:
        """Return the rows that are selected in the app."""
        from .shared.selection import kept_selection, selected

        workspace, state = self._session.asking()
        return self._session.rows.iloc[selected(workspace, state, kept_selection(workspace, state))]

    def subset(self) -> pd.DataFrame:
        """Return the rows of the training subset on the Subsets page."""
        from .shared.training import subset_of

        return self._session.rows.iloc[subset_of(*self._session.asking()).rows()]

    def row_values(self) -> pd.Series[float]:
        """Return each row's KNN-Shapley value: how much it helps, or if negative harms, the validation set.

        It is exact for five nearest neighbours, and a proxy for other models. Rows outside the training set get NaN.
        """
        from .subsets.values import values_job

        values = values_job(*self._session.asking(), for_selection=False).result.values
        return pd.Series(values, self._session.rows.index, name="knn_shapley")

    def report(self, path: str | os.PathLike[str], *, rows: bool = False, **settings: Any) -> dict[str, str]:
        """Write all the answers to one HTML file. Returns each section's headline.

        Parameters
        ----------
        rows : whether the report shows individual cases.
        title, author, note : for its first page.
        intended_use, population, outcome, owner : the first page's fields, in your words. An empty one is a line.
        skipped : sections to leave out: "model", "reliability", "noise", "subsets" or "rules".
        """
        from ...components.report.document import write_report

        report = write_report(*self._session.asking(), Path(path), settings, rows=rows)
        return {name: section.answer for name, section in report.sections.items()}

    def explore(
        self,
        *,
        workspace: str | os.PathLike[str] | None = None,
        port: int | None = None,
        browser: bool = True,
        inline: bool = True,
    ) -> Self:
        """Open the app on this analysis, served in the background until Python exits. Returns the analysis itself.

        From then on it lives in a workspace, and its methods see what is done in the app.

        Parameters
        ----------
        workspace : the folder to keep it in, if it has none yet; by default in your data folder.
        port : by default 8050, or the next free one.
        browser : whether to show the app at all, and not only serve it.
        inline : whether a Jupyter notebook shows it below the cell, and not in a tab of its own.
        """
        from ...components.server import LOOPBACK, Server

        self._session.keep_in(workspace)
        self._server = Server(self._session.workspace, self._session.state, LOOPBACK, port)
        if browser:
            self._server.show(inline=inline)
        return self

    @property
    def url(self) -> str | None:
        """The address of the app, once `explore` has opened it."""
        return None if self._server is None else self._server.url

    def wait(self) -> None:
        """Keep a script, and so the app, running until Ctrl-C."""
        if self._server is not None:
            self._server.wait()

    def close(self) -> None:
        """Stop the app and its jobs. The analysis can still be asked."""
        if self._server is not None:
            self._server.close()
        self._session.workspace.close()

    def __repr__(self) -> str:
        state = self._session.state
        table = state.table
        facts = [f"{table.task} of {table.target!r}", f"split {split_short(table.rule)}"]
        if self.url:
            facts.append(f"at {self.url}")
        return f"<Analysis of {state.name}: {', '.join(facts)}>"

    def _repr_html_(self) -> str:
        from .overview import overview_html

        return overview_html(*self._session.asking(), self.url)


def session_of(analysis: Analysis) -> Session:
    """Return the session behind an analysis, for the commands and the one-line forms.

    It is a function of this private module, so that `Analysis` itself shows only its public names.
    """
    return analysis._session


def referral_for(analysis: Analysis, new: Any, policy: Mapping[str, Any]) -> Referral:
    """Learn the review policy for new cases, after checking that they fit the table."""
    from .reliability.questions import check_new_cases

    _, state = session_of(analysis).asking()
    check_new_cases(state, new)
    return analysis.reliability(**policy)
