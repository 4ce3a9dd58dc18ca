"""One case's verdict, the reason for it, and the neighbours behind it."""

from difflib import get_close_matches
from typing import Any

import numpy as np
from dash import html

from ...core.arrays import Floats
from ...core.data.schema import label
from ...core.errors import InputError
from ...core.reliability.evidence import Evidence, gather_evidence
from ...core.words import listed, number
from ...core.workspace.analysis import Analysis
from ...core.workspace.features.reliability.cases import case_cells, case_values, current_case
from ...core.workspace.features.reliability.scores import Reliability
from ...core.workspace.features.shared.axes import line_of, telling_axes
from ...core.workspace.features.shared.case import Case
from ...core.workspace.features.shared.rows import cell_texts
from ..widgets.cards import Drawn, View, draws
from ..widgets.parts import card, config, hint, notes, table
from .text import SCORE_TITLES

_LEVELS = (("fine", "No warning"), ("caution", "Caution"), ("danger", "Do not rely on this prediction"))
_MEANINGS = {
    "p_outlier": "few training cases are like it",
    "p_uncertain": "those like it disagree",
    "weak_ru": "either; caution from {settings.caution:g}",
    "strong_ru": "both; do not rely from {settings.danger:g}",
}
_NEIGHBOURS_LISTED, _COLUMNS_LISTED = 20, 40
_NOTES_LISTED = 3
_LIKELY = 0.5
_SPELLED_ALIKE = 0.75


def frame() -> html.Section:
    body = html.Div(id="ru-verdict", className="stack tight", role="status")
    return card(show.status(), body, title="One case", tools=[html.Div(id="ru-row")])


@draws("ru-verdict", "ru-brief", "ru-neighbours", "ru-parcoords.data-config", on=("case",))
def show(view: View) -> Drawn:
    analysis, reliability = view.analysis, Reliability(view.workspace, view.analysis)
    view.follows(reliability.model_job)
    if not view.follows(reliability.search_job) or (case := current_case(reliability)) is None:
        return {}
    values = case_values(analysis, case)
    evidence = gather_evidence(reliability.vicinities, values, case.row)
    judged = _verdict(reliability, evidence, case, values)
    highlight = {"values": line_of(analysis, values), "row": case.row, "neighbours": evidence.neighbors.tolist()}
    return {
        "ru-verdict": judged,
        "ru-brief": html.Div([*judged[:2], judged[3]], className="stack tight"),
        "ru-neighbours": _neighbour_table(analysis, evidence, case),
        "ru-parcoords.data-config": config(highlight=highlight),
    }


def _verdict(reliability: Reliability, evidence: Evidence, case: Case, values: Floats) -> list[Any]:
    table_of_scores = reliability.score(evidence.measures)
    scores = table_of_scores.iloc[0]
    level, words = _LEVELS[int(reliability.verdicts(table_of_scores, values[None])[0])]
    far = bool(reliability.vicinities.encoder.far_beyond(values[None])[0])
    meters = [
        html.Div(
            [
                html.Span([html.B(SCORE_TITLES[key]), " ", html.Small(meaning.format(settings=reliability.settings))]),
                html.B(f"{scores[key]:.2f}"),
                html.Div(html.I(style={"width": f"{scores[key]:.1%}"}), className="meter"),
            ],
            className="score",
        )
        for key, meaning in _MEANINGS.items()
    ]
    return [
        html.P(words, className=f"verdict {level}"),
        html.P(_prediction(reliability, case, values)),
        html.P(_reason(reliability.analysis, evidence, scores["p_outlier"], scores["p_uncertain"], far=far)),
        notes(_beyond(reliability, evidence, case)),
        *meters,
        hint(
            _distance(reliability.analysis, evidence, case) if scores["p_outlier"] >= _LIKELY / 2 else _radius(evidence)
        ),
    ]


def _prediction(reliability: Reliability, case: Case, values: Floats) -> str:
    analysis, row = reliability.analysis, case.row
    role = "" if row is None else " (trained on)" if reliability.vicinities.position[row] >= 0 else " (unseen)"
    try:
        [predicted], [doubt] = reliability.confidence.answer(values[None] if row is None else np.array([row]))
    except InputError as error:
        return f"{case.title}{role}. {error}"
    if np.isnan(predicted) or (not reliability.regression and predicted < 0):
        return f"{case.title}{role}. It has no prediction."
    if reliability.regression:
        said = number(predicted) + ("" if np.isnan(doubt) else f", give or take {number(doubt)} between refits")
    elif reliability.confidence.model.ranks(np.array([row or 0])) is None:
        said = analysis.class_names[predicted]
    else:
        sure = (
            f"{1 - doubt:.0%} sure"
            if reliability.confidence.model.gives_probabilities
            else f"with a confidence of {1 - doubt:.2f}"
        )
        said = f"{analysis.class_names[predicted]}, {sure}"
    sentence = f"{case.title}{role}: the model says {said}."
    if row is None or row not in analysis.cases.labelled:
        return sentence
    truth = analysis.cases.y[row]
    return f"{sentence} The table says {number(truth) if reliability.regression else analysis.class_names[truth]}."


def _reason(analysis: Analysis, evidence: Evidence, unusual: float, ambiguous: float, *, far: bool) -> str:
    targets = analysis.cases.y[evidence.neighbors]
    if analysis.cases.classes is None:
        found = f"{analysis.table.target} runs from {number(targets.min())} to {number(targets.max())}"
    else:
        counts = np.bincount(targets)
        tally = [(counts[code], analysis.class_names[code]) for code in np.argsort(-counts) if counts[code]]
        found = listed(f"{count} {'is' if count == 1 else 'are'} {name}" for count, name in tally)
    rare, split = unusual >= _LIKELY or far, ambiguous >= _LIKELY
    start = "Few training cases are like it" if rare else "The training data has cases like it"
    start = "It lies far outside the training data" if far else start
    mostly = "vary no more than is usual" if analysis.cases.classes is None else "largely agree"
    agreement = "disagree" if split else "agree" if np.ptp(targets) == 0 else mostly
    return f"{start}, {'and' if rare == split else 'but'} the {len(targets)} nearest {agreement}: {found}."


def _radius(evidence: Evidence) -> str:
    multiple = (
        "" if evidence.radius_multiple is None else f", {evidence.radius_multiple:.1f} times the typical distance"
    )
    return f"Its neighbours lie farther away than for {int(100 * evidence.percentile)}% of training cases{multiple}."


def _distance(analysis: Analysis, evidence: Evidence, case: Case) -> str:
    schema, near, parts = analysis.cases.schema, analysis.cases.values[evidence.neighbors], []
    own = list(case_cells(analysis, case).values())
    for feature in evidence.unusual:
        theirs, levels = near[:, feature][~np.isnan(near[:, feature])], schema.levels[feature]
        if levels is None:
            span = " to ".join(dict.fromkeys(map(number, (theirs.min(), theirs.max())))) if len(theirs) else "missing"
            usual = f"theirs {span}"
        else:
            cells = ["" if np.isnan(code) else label(levels[int(code)]) for code in near[:, feature]]
            usual = f"shared by {cells.count(own[feature]) or 'none'} of the {len(cells)}"
        parts.append(f"{schema.names[feature]} ({own[feature] or 'missing'}; {usual})")
    apart = f"It differs from them most in {', '.join(parts)}." if parts else "No single feature sets it apart."
    return f"{_radius(evidence)} {apart}"


def _beyond(reliability: Reliability, evidence: Evidence, case: Case) -> list[str]:
    schema, encoder, said = reliability.analysis.cases.schema, reliability.vicinities.encoder, []
    own = list(case_cells(reliability.analysis, case).values())
    for feature in evidence.beyond[:_NOTES_LISTED]:
        name, cell = schema.names[feature], own[feature]
        if schema.levels[feature] is None:
            low, high = (number(end[int(schema.is_numeric[:feature].sum())]) for end in (encoder.least, encoder.most))
            said.append(f"{name} is {cell}, outside the training range of {low} to {high}.")
        else:
            known = [label(level) for level in schema.levels[feature] or () if label(level) != cell]
            guess = "".join(f" Did you mean “{close}”?" for close in get_close_matches(cell, known, 1, _SPELLED_ALIKE))
            said.append(f"No training case has {name} {f'“{cell}”' if cell else 'missing'}.{guess}")
    if rest := len(evidence.beyond) - len(said):
        said.append(f"{rest:,} more features are outside what the model has seen.")
    return said


def _neighbour_table(analysis: Analysis, evidence: Evidence, case: Case) -> list[Any]:
    """The case itself, and then its neighbours."""
    near, read = evidence.neighbors[:_NEIGHBOURS_LISTED], analysis.table
    features = [axis.name for axis in telling_axes(analysis, _COLUMNS_LISTED)]
    names, own = [read.target, *features], case_cells(analysis, case)
    positions = [analysis.position(name) for name in names]
    truth = "" if case.row is None else cell_texts(analysis, np.array([case.row]))[0][positions[0]]
    body = [["" if case.row is None else str(case.row), "this case", truth, *map(own.get, features)]]
    body += [
        [str(row), f"{distance:.3f}", *(cells[position] for position in positions)]
        for row, distance, cells in zip(near, evidence.distances, cell_texts(analysis, near), strict=False)
    ]
    cut = len(near) < len(evidence.neighbors) or len(read.features) > _COLUMNS_LISTED
    note = hint(f"Shows {len(near)} neighbours and the {len(features)} most telling features.") if cut else None
    return [table(["Row", "Distance", *names], body, "first-marked"), note]
