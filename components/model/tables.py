"""The tables that the page and the report share. On the page, some of their cells select rows."""

from collections.abc import Callable, Sequence
from typing import Any

from dash import html

from ...core.analysis.model.benefit_text import count_rows
from ...core.analysis.model.comparison_text import difference_words, is_clear
from ...core.analysis.model.robustness import Robustness
from ...core.analysis.model.text import corrected_scores, score_rows, segment_error, whole_percent
from ...core.analysis.shared.score_words import interval_words, rounded_words
from ...core.evaluation.intervals import Score
from ...core.evaluation.model_result import ModelResult
from ...core.evaluation.result import Evaluation
from ...core.evaluation.scores import IDEALS, TITLES
from ...core.evaluation.segments import Segment
from ...core.words import percent
from ..widgets import parts
from ..widgets.terms import explained

CLASSES_LISTED = 12


def _plain(text: str, *_: Any) -> Any:
    """Leave a cell as text, where the page would make it a link."""
    return text


def _bracketed_interval(name: str, score: Score) -> str:
    """A score's interval in brackets, or nothing if it has none."""
    interval = interval_words(name, score)
    return f"({interval})" if interval else ""


def leading_scores(result: ModelResult) -> list[str]:
    """The few scores that come first: discrimination, calibration, and how the decisions fare."""
    if not result.outcomes.classes:
        names = ["mean_absolute_error", "r2", *IDEALS]
    elif result.outcomes.positive is None:
        names = ["roc_auc", "brier_score", "accuracy", "balanced_accuracy"]
    else:
        names = [result.lead_metric, *IDEALS, "recall", "specificity"]
    return [name for name in names if result.metrics.get(name, Score(None)).value is not None]


def score_tiles(result: ModelResult) -> html.Div:
    """The leading scores as tiles, each with its interval."""

    def tile(name: str) -> tuple[str, str, str]:
        score = result.metrics[name]
        interval = interval_words(name, score)
        remarks = [f"95% CI {interval}" if interval else "", f"ideal {IDEALS[name]:g}" if name in IDEALS else ""]
        return TITLES[name], rounded_words(name, score), "; ".join(filter(None, remarks))

    return parts.tiles(map(tile, leading_scores(result)))


def scores_table(evaluation: Evaluation, without: Sequence[str] = ()) -> html.Div:
    """The table of the first model's scores but those `without`, with their intervals, baselines and meanings."""
    result = evaluation.models[0]
    rows = [
        [explained(name), html.B(value), interval, baseline, html.Small(meaning)]
        for name, value, interval, baseline, meaning in score_rows(evaluation, result)
    ]
    header = ["Score", "Model", explained("95% CI"), explained("Baseline"), ""]
    if corrected := corrected_scores(result):
        header.insert(-1, "Against corrected labels")
        for row, value in zip(rows, corrected, strict=True):
            row.insert(-1, value)
    shown = [row for name, row in zip(result.metrics, rows, strict=True) if name not in without]
    return parts.table(header, shown, "wrapping scores")


def counts_table(evaluation: Evaluation, result: ModelResult) -> html.Div:
    """The counts per 1,000 rows of a two-class model, beside those of acting on all cases and on none."""
    header, (name, *own), *others = count_rows(evaluation, result)
    return parts.table(list(map(explained, header)), [[name, *map(html.B, own)], *others])


def confusion_table(names: list[str], counts: list[list[int]], cell: Callable[[str, int, int], Any] = _plain) -> Any:
    """The confusion matrix or, with many classes, a list of the commonest confusions."""
    if len(names) > CLASSES_LISTED:
        wrong = [(count, i, j) for i, row in enumerate(counts) for j, count in enumerate(row) if i != j and count]
        rows = [
            [names[i], names[j], cell(f"{count:,}", i, j)]
            for count, i, j in sorted(wrong, reverse=True)[:CLASSES_LISTED]
        ]
        return parts.table(["Actual", "Predicted", "Rows"], rows)

    def shown(count: int, i: int, j: int) -> html.Span:
        if not count:
            return html.Span("0", className="none")
        return html.Span(cell(f"{count:,}", i, j), className="right" if i == j else "wrong")

    short = [name.rpartition(" = ")[2] for name in names] if len(names) > 3 else names
    rows = [[names[i], *(shown(count, i, j) for j, count in enumerate(row))] for i, row in enumerate(counts)]
    return parts.table(["Actual ↓  Predicted →", *short], rows, "confusion")


def segments_table(
    evaluation: Evaluation, segments: Sequence[Segment], named: Callable[[str, int], Any] = _plain
) -> html.Div:
    """The table of weak segments. `named` draws a segment's condition."""
    measure = "Mean absolute error" if evaluation.cases.classes is None else "Error rate"
    rows = [
        [
            named(one.words, place),
            whole_percent(one.share),
            f"{one.size:,}",
            html.B(segment_error(evaluation, one.error_rate)),
            segment_error(evaluation, one.rest_error_rate),
        ]
        for place, one in enumerate(segments)
    ]
    return parts.table(
        ["Segment", "Share of rows", "Confirming rows", explained(measure), "Elsewhere"], rows, "wrapping segments"
    )


def models_table(evaluation: Evaluation, robustness: Robustness, keys: list[str]) -> html.Div:
    """The table with a column for each model. Beside each other model's score is its difference from the first's."""
    first, *others = evaluation.models
    differences = [evaluation.compare(other, first).differences for other in others]

    def cell(result: ModelResult, name: str, difference: Any = None) -> Any:
        score = result.metrics.get(name)
        if score is None or score.value is None:
            return "–"
        below = _bracketed_interval(name, score) if difference is None else difference_words(name, difference)
        return [
            html.B(rounded_words(name, score)),
            " ",
            html.Small(below, className="clear" if difference and is_clear(difference) else ""),
        ]

    names = [name for name in TITLES if any(name in one.metrics for one in evaluation.models)]
    rows = [
        [
            explained(TITLES[name]),
            cell(first, name),
            *(cell(one, name, difference.get(name)) for one, difference in zip(others, differences, strict=True)),
        ]
        for name in names
    ]
    if robustness.keys:
        rows.append([explained("Area under the DDR curve"), *(_area(robustness, key) for key in keys)])
        rows.append([explained("Model Sureness"), *(_sureness(robustness, key) for key in keys)])
    return parts.table(["", *(one.title for one in evaluation.models)], rows, "compared")


def _area(robustness: Robustness, key: str) -> Any:
    """The cell with a model's area under the DDR curve."""
    curve = robustness.curve(key)
    if curve is None:
        return "…" if key in robustness.keys and robustness.noise.active else "–"
    margin = "" if curve.auc_margin is None else f"± {curve.auc_margin:.2f}"
    copy = ", refitted" if "refitted" in curve.title else ""
    return [html.B(f"{curve.auc:z.2f}"), " ", html.Small(f"{margin} ({robustness.noise.result.metric_title}{copy})")]


def _sureness(robustness: Robustness, key: str) -> Any:
    """The cell with a model's Model Sureness, or the reason why it has none."""
    runs = robustness.runs(key)
    if runs is None:
        return "…" if key in robustness.keys and robustness.sureness.active else "–"
    if isinstance(runs, str) or runs.sureness is None:
        return html.Small(runs if isinstance(runs, str) else "never met the goal")
    if runs.verdict == "baseline":
        return html.Small("the baseline meets its goal")
    if runs.shows_nothing:
        return html.Small("no better than the baseline")
    return [
        html.B(percent(runs.sureness)),
        " ",
        html.Small(f"{runs.mean_size:,.0f} of {runs.pool_size:,} {runs.nouns} are enough"),
    ]
