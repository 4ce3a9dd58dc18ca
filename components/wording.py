"""Each method's answer as a plain sentence. The pages and the commands say the same thing."""

import math

from ..core.errors import counted
from ..core.hyperblocks.report import RulesResult
from ..core.models.metrics import Metric, percent
from ..core.noise.result import NoiseResult
from ..core.sureness.result import SurenessResult
from ..core.workspace.reliability import Warnings

_ALLOWED_LOSS = 0.1


def number(value: float) -> str:
    """A measurement with about four significant digits, and never in exponent form when it is large."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def noise_floor(result: NoiseResult) -> float:
    """A round score that gives up about a tenth of the best model's lead over having no skill."""
    best = max(curve.test[-1] for curve in result.curves)
    return math.floor(100 * (best - _ALLOWED_LOSS * (best - result.baseline_auc))) / 100


def noise_answer(result: NoiseResult) -> str:
    if max(curve.test[-1] for curve in result.curves) <= result.baseline_auc + 0.01:
        return f"Even without noise, no model here beats guessing ({result.metric_title} of {result.baseline_auc:.2f})."
    floor = noise_floor(result)
    best = max(result.curves, key=lambda curve: (curve.noise_tolerated(floor), curve.test[-1]))
    start = f"{best.title} scores {best.test[-1]:.2f} on the data as measured"
    if not (noise := best.noise_tolerated(floor)):
        return f"{start}, but drops below {floor:.2f} as soon as {1 - best.ddr[-2]:.0%} of the variance is noise."
    return f"{start}, and stays above {floor:.2f} until {noise:.0%} of the variance is noise."


def score_words(metric: str, score: float) -> str:
    return f"{percent(score)} accuracy" if metric == "accuracy" else f"an R² of {score:.2f}"


def sureness_answer(result: SurenessResult) -> str:
    thresholds = [run.threshold for run in result.runs]
    goal = score_words(result.metric, sum(thresholds) / len(thresholds))
    if len(set(thresholds)) > 1:
        goal = f"about {goal}, close to what they all achieve"
    if result.mean_size is None:
        return f"Not even all {result.pool_size:,} training cases reach {goal}."
    answer = f"On average {result.mean_size:,.0f} of {result.pool_size:,} cases are enough for {goal}"
    if result.convergence_rate < 0.9:
        answer += f", in the {result.convergence_rate:.0%} of runs that reach it at all"
    if result.mean_held_out_score is None:
        return f"{answer}."
    held_out = Metric(result.metric, "").format(result.mean_held_out_score)
    return f"{answer}; on cases never used, such a model scores {held_out}."


def sureness_facts(result: SurenessResult) -> list[tuple[str, str, str]]:
    """A name, a value and an explanation for each headline figure."""
    sizes = [run.size for run in result.runs if run.converged]
    facts = [("Runs that got there", f"{len(sizes):,} of {len(result.runs):,}", "only these count in the averages")]
    if result.sureness is not None and result.mean_size is not None:
        facts[:0] = [
            ("Sureness", percent(result.sureness), "of the training cases can be left out"),
            ("Cases needed", f"{result.mean_size:,.1f}", f"from {min(sizes):,} to {max(sizes):,}"),
        ]
    if result.mean_held_out_score is not None:
        score = Metric(result.metric, "").format(result.mean_held_out_score)
        facts.append(("Held-out score", score, "on cases the search never saw"))
    return facts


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


def rules_answer(result: RulesResult) -> str:
    if not result.blocks:
        return "No rule meets these settings. Allow more wrong cases, or smaller rules."
    share = "all" if result.coverage == 1 else f"{percent(result.coverage)} of the"
    verb = "describes" if len(result.blocks) == 1 else "describe"
    answer = f"{counted(len(result.blocks), 'rule')} {verb} {share} {result.training_size:,} training cases"
    if result.unseen_accuracy is None:
        return f"{answer}."
    right = percent(result.unseen_accuracy)
    return f"{answer}; on {result.unseen_size:,} cases never used, they are right {right} of the time."
