"""The sentences and tiles on the sufficient size and Model Sureness."""

import math

from ...models.metrics import format_gap, format_score
from ...sureness.result import SurenessResult
from ...words import capital, counted, lower, percent
from ..shared.score_words import threshold_caveat
from .feature_text import needed_words
from .runs import Runs

Fact = tuple[str, str, str]
"""The name of a figure, its value, and what it means."""
_NO_SIZE = {
    "baseline": "the baseline meets the goal",
    "no skill": "the predictions are not clearly better than the baseline",
    "out of reach": "no size is sufficient",
    "untested": "no run could be tested",
}


def _goal_words(result: SurenessResult) -> str:
    """The goal within a sentence. A margin is named as one, since the Model page gives the model's own score."""
    words = []
    criteria = zip(result.metrics.items(), result.margins, result.runs[0].thresholds, strict=False)
    for (metric, title), margin, threshold in criteria:
        if margin is None:
            words.append(f"{format_score(metric, threshold)} {title}")
        else:
            words.append(f"{title} within {format_gap(metric, margin)} of training on all")
    return " and ".join(words)


def size_words(size: int, whole: int) -> str:
    """A size rounded to two significant digits, but never up to or past the `whole`."""
    rounded = round(size, min(2 - len(str(size)), 0))
    return f"{size if size == whole or rounded >= whole else rounded:,}"


def interval_words(result: SurenessResult) -> str:
    """The 95% interval of the sufficient size, whose ends may lie beyond the sizes that were tried."""
    found = result.sufficiency
    if found is None or not found.lower_gaps:
        return "too few runs for an interval"
    smallest = found.sizes[0]
    whole = found.sizes[-1]
    if found.high == smallest:
        return "the smallest size that was tried"
    low = found.low and size_words(found.low, whole)
    high = found.high and size_words(found.high, whole)
    if low and high:
        return f"95% CI {low}–{high}"
    if low:
        return f"95% CI {low} or more"
    if high:
        return f"95% CI {high} or fewer"
    return "too uncertain for an interval"


def sureness_answer(result: SurenessResult) -> str:
    """The headline of a result, without the model's name."""
    goal = _goal_words(result)
    amount = f"many {result.nouns} are" if result.over == "rows" else "much is"
    if result.verdict == "baseline":
        even = "With a class missing from the validation set, even" if result.stop_lacks_a_class else "Even"
        return (
            f"{even} the baseline, which ignores the features, meets the goal of {goal}, so it cannot show how "
            f"{amount} needed."
        )
    if result.verdict == "no skill":
        return "Even the whole training set does not clearly beat the baseline, so no size is sufficient."
    if result.over != "rows":
        return _features_answer(result, goal)
    return " ".join(filter(None, [_size_answer(result, goal), _search_answer(result)]))


def _size_answer(result: SurenessResult, goal: str) -> str:
    """The sentence on the sufficient size, or on why there is none."""
    found = result.sufficiency
    if found is None:
        return "The sufficient size is not known, since no run's model could be tested."
    pool = found.sizes[-1]
    if found.size is None:
        answer = f"No size is sufficient: on average, even the whole training set misses {goal}"
        if found.low is None and not any(gap is not None and gap >= 0 for gap in found.upper_gaps):
            return f"{answer}."
        return f"{answer}, though by no more than chance could explain."
    size = size_words(found.size, pool)
    interval = interval_words(result)
    if len({run.pool_size for run in result.runs}) > 1:  # as with groups
        amount = f"{size} random {result.nouns} ({interval}), or {_share_words(found.size / pool)} of the training set,"
    else:
        amount = f"{size} random {result.nouns} of {pool:,} ({interval})"
    answer = f"About {amount} are enough for {goal}"
    if found.counterpart is None:
        return f"{answer}."
    return f"{answer}. The {result.counterpart_title} is then {percent(found.counterpart)}."


def _share_words(share: float) -> str:
    """A share of the training set, which stands in for its size where that differs from split to split."""
    if share < 0.01:
        return "under 1%"
    return f"{share:.0%}" if share < 0.99 else percent(share)


def _search_answer(result: SurenessResult) -> str:
    """The sentence on how small a guided search gets. Random runs have none, since luck stops them early."""
    if result.mean_size is None or result.strategy == "random":
        return ""
    size = result.counted(round(result.mean_size))
    return f"A search meets the goal on its validation set with {size}, well chosen{_if_seldom(result)}."


def _if_seldom(result: SurenessResult) -> str:
    """A clause on the share of the runs that met the goal, if over a tenth did not."""
    if result.convergence_rate >= 0.9:
        return ""
    return f", in the {percent(result.convergence_rate)} of runs that meet the goal at all"


def _features_answer(result: SurenessResult, goal: str) -> str:
    """The sentence on how few features meet the goal."""
    if result.mean_size is None:
        return f"Not even all {counted(result.features, 'feature')} reach {goal}."
    answer = f"On average {needed_words(result)} meet the goal on the validation set{_if_seldom(result)}: {goal}"
    if result.mean_held_out_score is None:
        return f"{answer}."
    score = format_score(result.metric, result.mean_held_out_score)
    return f"{answer}. On the test set, such a model scores {score}{_counterpart_words(result)}."


def _counterpart_words(result: SurenessResult) -> str:
    score = result.mean_held_out_counterpart
    return "" if score is None else f", with {percent(score)} {result.counterpart_title}"


def runs_answer(runs: Runs, result: SurenessResult) -> str:
    """The headline with the model's name, and a warning if the runs ignore the analysis's groups."""
    answer = sureness_answer(result)
    if result.verdict != "baseline":
        answer = f"With {lower(runs.analysis.model(runs.model_key).words(refitted=True))}, {lower(answer)}"
    if result.verdict == "no skill":
        answer += threshold_caveat(runs.analysis)
    if runs.by_row:
        return f"Split row by row, as the published protocol does: {answer}"
    return answer


def preliminary(answer: str, result: SurenessResult) -> str:
    """Mark an answer as one from runs that have not all ended."""
    after = "" if result.is_preview else f", after {counted(len(result.runs), 'run')}"
    return f"Preliminary{after}: {answer}"


def size_fact(result: SurenessResult) -> Fact:
    """The sufficient size with its interval, or why there is none."""
    if result.sufficient_size is None or result.sufficiency is None:
        return "Sufficient size", "–", _NO_SIZE[result.verdict]
    size = size_words(result.sufficient_size, result.sufficiency.sizes[-1])
    return (
        "Sufficient size",
        f"{size} {result.nouns}",
        f"the random {result.nouns} to plan with; {interval_words(result)}",
    )


def unused_words(result: SurenessResult) -> str:
    """Model Sureness in a form that cannot be taken for an accuracy: `82% unused`."""
    if result.sureness is None or result.shows_nothing:
        return "–"
    share = f"{result.sureness:.0%}" if result.sureness < 0.99 else percent(result.sureness)
    was_cut_short = any(run.capped and run.converged for run in result.runs)
    return f"at least {share} unused" if was_cut_short else f"{share} unused"


def sureness_facts(result: SurenessResult) -> list[Fact]:
    """The main figures, which the page shows as tiles."""
    facts = [size_fact(result)]
    if result.counterpart_score is not None and result.counterpart_title:
        facts.append((capital(result.counterpart_title), percent(result.counterpart_score), "at the sufficient size"))
    name = "Model Sureness" if result.strategy == "random" else "Left out by the search"
    if result.shows_nothing:
        return [*facts, (name, "–", "meeting this goal shows nothing")]
    if result.mean_size is not None:
        extremes = " to ".join(dict.fromkeys([f"{result.min_size:,}", f"{result.max_size:,}"]))
        stop = result.counted(round(result.mean_size))
        luck = "; luck stops some early" if result.strategy == "random" else ""
        facts.append(("A run stops at", stop, f"on average (range {extremes}){luck}"))
        facts.append((name, unused_words(result), f"of the training set, when a run stops at {stop}"))
    met = sum(run.converged for run in result.runs)
    facts.append(("Runs that met the goal", f"{met:,} of {len(result.runs):,}", "on their validation set"))
    if result.mean_held_out_score is not None:
        score = format_score(result.metric, result.mean_held_out_score)
        meaning = f"mean {result.metrics[result.metric]} on the test set{_counterpart_words(result)}"
        facts.append(("Score where a run stops", score, meaning))
    return facts


def sureness_table(result: SurenessResult) -> list[Fact]:
    """The further figures, which the page folds away."""
    work = ("Computation", f"{counted(result.fits, 'fit')}, {result.seconds:.1f} s", "for all runs together")
    if result.shows_nothing or result.mean_score is None or result.lower_bound is None:
        return [work]
    facts = [
        (
            "Validation score at the stop",
            format_score(result.metric, result.mean_score),
            "optimistic, since that score stopped the run",
        ),
        ("Best run", f"{percent(result.lower_bound)} unused", "a lower bound on the best possible Model Sureness"),
    ]
    if result.noise_reduction is not None:
        gain = format_gap(result.metric, result.noise_reduction, signed=True)
        facts.append(("Change in the test score", gain, "the runs' subsets against the whole training set"))
    if len(result.by_ratio) > 1:
        for part in result.by_ratio:
            meaning = f"Model Sureness; {percent(part.convergence_rate)} of the runs met the goal"
            facts.append((f"Training set of {part.pool_size:,}", unused_words(part), meaning))
    return [*facts, work]


def settling_words(result: SurenessResult) -> str:
    """Say whether more splits would still change the answer."""
    if result.shows_nothing:
        return "The runs meet such a goal by chance, so where they stop shows nothing."
    if any(run.capped for run in result.runs):
        return "Some runs ended at the cap on steps. Raising it matters more than further splits."
    if result.stopped_early and result.sureness is None:
        return f"None of {len(result.runs)} splits met the goal, so at most a few of any further ones would."
    if result.margin_of_error is None:
        return "So far too few splits have met the goal to say whether more would change the answer."
    if result.margin_of_error <= 0.01:
        return f"More splits would move Model Sureness by less than a point.{_step_words(result)}"
    return f"More splits could still move Model Sureness by up to {math.ceil(100 * result.margin_of_error)} points."


def _step_words(result: SurenessResult) -> str:
    """A warning that the step is coarse for subsets this small, if it is."""
    if result.step == 1 or (result.mean_size or 0) >= 10 * result.step:
        return ""
    return (
        f" But the {result.nouns} were counted in steps of {result.step:,}, so a smaller step may stop the runs sooner."
    )


def sureness_meaning(result: SurenessResult) -> str:
    """The report's sentence on what follows from the answer."""
    if result.shows_nothing:
        return "The goal is too low, or the model too weak, for this measure to say anything."
    if result.sufficiency is None:
        return "The model could not be tested, so nothing follows."
    if result.sufficient_size is None:
        return "The model does not get that far with this table. It would take more data, or a better model."
    half = result.sufficiency.sizes[-1] / 2
    if result.sufficient_size > half:
        return "The model needs most of the rows, so more of them might still improve it."
    if result.sufficient_size_high is None or result.sufficient_size_high > half:
        return "Most rows can probably be left out, but the table is too small to be sure of that."
    return "Most rows can be left out and the goal is still met."
