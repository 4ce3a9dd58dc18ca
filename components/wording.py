"""Each method's answer as a plain sentence. The pages and the commands say the same thing."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ..core.data.table import Table
from ..core.errors import counted
from ..core.hyperblocks.report import Assessment
from ..core.models.metrics import format_score, is_share, percent
from ..core.noise.ranking import Loss
from ..core.noise.result import NoiseResult
from ..core.reliability.evaluation import Evaluation
from ..core.sureness.result import SurenessResult
from ..core.workspace.reliability import Reliability, Warnings
from ..core.workspace.rules import RuleSettings

_ALLOWED_LOSS = 0.1
_FEW_ERRORS = 15
_TIE = 0.02


def number(value: float) -> str:
    """A measurement with about four significant digits, and never in exponent form when it is large."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def noise_floor(result: NoiseResult) -> float:
    """A round score that gives up about a tenth of the first model's lead over having no skill."""
    clean = result.curves[0].test[-1]
    return math.floor(100 * (clean - _ALLOWED_LOSS * abs(clean - result.baseline_auc))) / 100


def noise_answer(result: NoiseResult, features: Collection[str] | None = None) -> str:
    """About the first model. `features` are those that got noise, if not all did."""
    curve, floor = result.curves[0], noise_floor(result)
    start = f"{curve.title} scores {curve.test[-1]:z.2f} ({result.metric_title}) on the data as measured"
    if curve.test[-1] <= result.baseline_auc + 0.01:
        return f"{start}, which is no better than guessing ({result.baseline_auc:z.2f})."
    variance = "the training labels' variance" if result.noise == "labels" else "the variance"
    if features:
        variance += f" of {next(iter(features))}" if len(features) == 1 else f" of the {len(features)} chosen features"
    is_noise = "is noise" + " in use" * (result.when == "in-use")
    if not (noise := curve.noise_tolerated(floor)):
        return f"{start}, but drops below {floor:z.2f} as soon as {1 - curve.ddr[-2]:.0%} of {variance} {is_noise}."
    if noise == 1:
        return f"{start}, and stays above {floor:z.2f} even when all of {variance} {is_noise}."
    return f"{start}, and stays above {floor:z.2f} until {noise:.0%} of {variance} {is_noise}."


def noise_ties(result: NoiseResult) -> str:
    tied = [curve.title for curve in sorted(result.curves, key=lambda curve: -curve.auc) if curve.ties_best]
    verdict = f"{tied[0]} holds on best. " if len(tied) == 1 else f"A tie: {', '.join(tied[:-1])} and {tied[-1]}. "
    meaning = "In brackets: how much of the room between no skill and a perfect score the area fills."
    return verdict * (len(result.curves) > 1) + meaning


def losses_answer(losses: Sequence[Loss], model: str, metric: str) -> str:
    clear = [one for one in losses if one.loss > (one.margin or 0)]
    if not clear:
        return f"{model} can do without any one feature: no loss stands out from chance."
    if len(clear) > 1 and clear[0].loss - clear[1].loss < (clear[0].margin or 0):
        both = f"{clear[0].feature} as on {clear[1].feature}"
        return f"{model} leans about as much on {both}: without the first, {metric} falls by {clear[0].loss:.2g}."
    return f"{model} leans most on {clear[0].feature}: without it, {metric} falls by {clear[0].loss:.2g}."


def _goal_words(result: SurenessResult) -> str:
    wanted = np.array([run.thresholds for run in result.runs])
    words = [
        f"{'about ' * bool(np.ptp(scores))}{format_score(metric, scores.mean())} {title}"
        for (metric, title), scores in zip(result.metrics.items(), wanted.T, strict=False)
    ]
    return " and ".join(words) + ", close to what they all achieve" * bool(np.ptp(wanted, axis=0).all())


def sureness_answer(result: SurenessResult) -> str:
    goal = _goal_words(result)
    if result.mean_size is None:
        most = max(run.size for run in result.runs)
        return f"Not even {'all ' * (most >= result.pool_size)}{most:,} training cases reach {goal}."
    cases = "cases" if result.strategy == "random" else "cases, well chosen,"
    several = len({run.pool_size for run in result.runs}) > 1
    needed = (
        f"{percent(1 - (result.sureness or 0))} of the"
        if several
        else f"{result.mean_size:,.0f} of {result.pool_size:,}"
    )
    start = "At most" if any(run.capped and run.converged for run in result.runs) else "On average"
    answer = f"{start} {needed} {cases} are enough for {goal}"
    if result.convergence_rate < 0.9:
        answer += f", in the {result.convergence_rate:.0%} of runs that reach it at all"
    if result.mean_held_out_score is None:
        return f"{answer}."
    return (
        f"{answer}; on cases never used, such a model scores {format_score(result.metric, result.mean_held_out_score)}."
    )


def sureness_facts(result: SurenessResult) -> list[tuple[str, str, str]]:
    """A name, a value and an explanation for each headline figure."""
    met = sum(run.converged for run in result.runs)
    facts = [("Runs that got there", f"{met:,} of {len(result.runs):,}", "only these count in the averages")]
    if result.sureness is not None:
        name = "Sureness" if result.strategy == "random" else "Left out by the search"
        form = ",.1f" if (result.mean_size or 0) < 100 else ",.0f"
        spread = "" if result.sd_size is None else f" ± {result.sd_size:{form}}"
        facts[:0] = [
            (name, percent(result.sureness), "of the training cases can be left out"),
            ("Cases needed", f"{result.mean_size:{form}}{spread}", f"from {result.min_size:,} to {result.max_size:,}"),
        ]
    if result.mean_held_out_score is not None:
        score = format_score(result.metric, result.mean_held_out_score)
        facts.append(("Held-out score", score, f"{result.metrics[result.metric]} on cases the search never saw"))
    return facts


def sureness_table(result: SurenessResult) -> list[tuple[str, str, str]]:
    """The remaining figures, in the form of `sureness_facts`."""
    work = ("Work", f"{counted(result.fits, 'fit')}, {result.seconds:.1f} s", "subsets tried, and the time for all")
    if result.sureness is None or result.mean_score is None or result.lower_bound is None:
        return [work]
    scale, unit = (100, " points") if is_share(result.metric) else (1, "")
    spread = "" if result.sd_score is None else f" ± {scale * result.sd_score:.2g}"
    shares = [1 - run.sureness for run in result.runs if run.converged]
    facts = [
        (
            "Share of the pool needed",
            percent(1 - result.sureness),
            f"from {percent(min(shares))} to {percent(max(shares))}",
        ),
        (
            "Score on stopping",
            format_score(result.metric, result.mean_score) + spread,
            "on the cases that ended the search, which flatter it",
        ),
        (
            "Best possible sureness",
            f"{percent(result.lower_bound)} to {percent(result.upper_bound)}",
            f"the best run proves the first; no subset can have fewer than {result.fewest_possible} cases",
        ),
        (
            "Sureness per attribute",
            f"{result.sureness_per_attribute:.3g}",
            f"divided by {counted(result.features, 'feature')}",
        ),
    ]
    if result.noise_reduction is not None:
        gain = f"{scale * result.noise_reduction:+.2g}{unit}".replace("-", "−")
        facts.append(
            ("Noise reduction", gain, "held-out score minus the whole pool's: above 0, fewer cases did better")
        )
    pools = sorted({run.pool_size for run in result.runs})
    for size in pools if len(pools) > 1 else []:
        part = result._of_runs([run for run in result.runs if run.pool_size == size])
        sureness = "–" if part.sureness is None else percent(part.sureness)
        facts.append(
            (f"With a pool of {size:,}", sureness, f"sureness; {percent(part.convergence_rate)} of runs got there")
        )
    return [*facts, work]


def settling_words(result: SurenessResult) -> str:
    """Whether more splits would still change the answer."""
    if any(run.capped for run in result.runs):
        return "Some runs ended at the cap on steps. Raising it matters more than further splits."
    if result.margin_of_error is None:
        return "Too few splits met the goal to say whether more would change the answer."
    if result.margin_of_error <= 0.01:
        return "Settled: more splits would move the sureness by less than a point."
    return (
        f"More splits could still move the sureness by {100 * result.margin_of_error:.1f} points. "
        f"About {result.splits_needed:,} would settle it to within one."
    )


def reliability_answer(found: Warnings, regression: bool) -> str:
    among, others = found.error_warned, found.error_others
    if among is None:
        return f"None of the {found.unseen:,} cases that the model has not seen gets a warning."
    start = f"{found.warned:,} of {found.unseen:,} unseen cases {'gets' if found.warned == 1 else 'get'} a warning."
    show = number if regression else "{:.0%}".format
    on_those = f"is off by {show(among)} on average for those" if regression else f"is wrong on {show(among)} of those"
    if others is None:
        return f"{start} The model {on_those}."
    caveat = "" if among > others else ", so here the warnings do not single out its errors"
    return f"{start} The model {on_those}, against {show(others)} {'for' if regression else 'of'} the rest{caveat}."


def proof_answer(reliability: Reliability, name: str, ru: Evaluation, own: Evaluation) -> str:
    unseen, errors = len(reliability.errors), int(reliability.errors.sum())
    if ru.auroc is None or own.auroc is None:
        return f"The model does equally well on all {unseen:,} unseen cases, so there are no errors to single out."
    figures = f"(AUROC {ru.auroc:.2f} against {own.auroc:.2f})"
    sought = "the quarter with the largest errors" if reliability.regression else f"the model's {errors:,} errors"
    if max(ru.auroc, own.auroc) < 0.55:
        outcome = f"neither {name} nor the model's own doubt finds {sought} {figures}."
    elif abs(ru.auroc - own.auroc) <= _TIE:
        outcome = f"{name} finds {sought} about as well as the model's own doubt does {figures}."
    else:
        how = "better" if ru.auroc > own.auroc else "less well"
        outcome = f"{name} finds {sought} {how} than the model's own doubt does {figures}."
    few = (unseen // 4 if reliability.regression else errors) < _FEW_ERRORS
    return f"Among {unseen:,} unseen cases, {outcome}" + " With so few errors that is a rough guide." * few


def model_answer(reliability: Reliability) -> str:
    """How good the model is at all, beside the best guess that ignores the features."""
    analysis, training = reliability.analysis, reliability.training
    learned, truth, error = (
        analysis.cases.y[training.rows],
        analysis.cases.y[training.unseen],
        reliability.errors.mean(),
    )
    start = f"{analysis.models[analysis.model_key]}, trained on {len(learned):,} of them,"
    if reliability.regression:
        guessed = number(np.abs(truth - np.median(learned)).mean())
        return f"{start} is off by {number(error)} on average for {len(truth):,} others; a blind guess, by {guessed}."
    guessed = percent(np.mean(truth == np.bincount(learned).argmax()))
    return f"{start} is right on {percent(1 - error)} of {len(truth):,} others; a blind guess, on {guessed}."


def rules_answer(rules: Assessment, table: Table, *, edited: bool = False) -> str:
    if not rules.blocks:
        return (
            "No rule is left." if edited else "No rule meets these settings. Allow more wrong cases, or smaller rules."
        )
    covered = float(rules.members[:, rules.training].any(axis=0).mean())
    share = "all" if covered == 1 else f"{percent(covered)} of the"
    count = counted(len(rules.blocks), "edited rule" if edited else "rule")
    answer = f"{count} {'covers' if len(rules.blocks) == 1 else 'cover'} {share} {len(rules.training):,} training cases"
    if table.task == "regression":
        answer = f"With {table.target} cut into {len(rules.cases.classes or ())} bands, {answer}"
    if rules.purity is not None:
        verb = "decides" if len(rules.blocks) == 1 else "decide"
        answer += f" and {verb} {'all' if rules.purity == 1 else percent(rules.purity)} of those rightly"
    if not len(rules.unseen):
        return f"{answer}."
    guessing = np.mean(rules.cases.y[rules.unseen] == np.bincount(rules.cases.y[rules.training]).argmax())
    right = f"{percent(rules.unseen_accuracy)} right (the best blind guess: {percent(guessing)})"
    return f"{answer}. Of {len(rules.unseen):,} unseen cases they get {right}."


def rules_settings_words(used: dict[str, Any], asked: RuleSettings) -> list[str]:
    """What was chosen for the user."""
    if asked.max_impurity is not None or not used["max_impurity"]:
        return []
    return [
        f"Pure rules would be too many, so each may hold up to {percent(used['max_impurity'])} wrong cases, and "
        f"needs {counted(used['min_size'], 'case')} of its own. A case in no rule goes by the nearest."
    ]
