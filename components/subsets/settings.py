"""The page's fields: the model, the goal, and how steps and runs are taken."""

from dash import html

from ...core.analysis.subsets.operations import CRITERIA, change, set_criterion
from ...core.analysis.subsets.settings import STRATEGIES, CriterionSetting
from ...core.analysis.subsets.workbench import Workbench
from ...core.errors import InputError
from ...core.models.metrics import Metric, metric_names
from ...core.storage.state import AnalysisState
from ..widgets import controls, parts, pickers
from ..widgets.cards import Drawn, View, draws
from ..widgets.controls import edit
from ..widgets.forms import Form

_MODES = {"threshold": "at least", "within": "within"}
_FOR_REGRESSION = {
    "random": STRATEGIES["random"],
    "margin": "largest error",
    "k-center": STRATEGIES["k-center"],
    "cover": STRATEGIES["cover"],
}
_PLACED = ("unit", "step", "hand_direction", "hand_strategy", "splits", "direction", "strategy", "others", "over")


def goal_frame(analysis: AnalysisState) -> html.Div:
    """Lay out the goal's first criterion, with the further ones folded away."""
    more = html.Details(
        [html.Summary("More criteria", id="subset-more", className="tool"), html.Div(id="subset-criteria")],
        className="folded",
        hidden=analysis.cases.classes is None,
    )
    return html.Div([html.Div(id="subset-goal"), more], className="goals")


@draws(
    *("subset-goal", "subset-criteria", "subset-more", "subset-model", "subset-stepping"),
    *("sureness-how", "sureness-settings", "sureness-others"),
)
def show(view: View) -> Drawn:
    """Draw every field of the page from the stored settings."""
    analysis = view.analysis
    bench = Workbench(view.workspace, view.analysis)
    ways = _FOR_REGRESSION if analysis.cases.classes is None else STRATEGIES
    searches = {key: words if key == "random" else f"{words} (a search)" for key, words in ways.items()}
    short_ways = {key: words.partition(" (")[0] for key, words in ways.items()}
    units = {"cases": "rows", "groups": f"whole {analysis.cases.structure.nouns}"}
    form = Form(
        bench.settings,
        change,
        choices={"hand_strategy": short_ways, "strategy": searches, "others": analysis.trainable_models, "unit": units},
        placeholders={"step": str(bench.step), "splits": "auto", "ratios": "60"},
    )
    criteria = [*_criteria_in_force(view, bench), *[CriterionSetting()] * CRITERIA][:CRITERIA]
    first, *more = (_criterion(analysis, place, one) for place, one in enumerate(criteria))
    further = sum(bool(one.metric) for one in criteria[1:])
    return {
        "subset-more": f"and {further} more" if further else "More criteria",
        "subset-goal": first,
        "subset-criteria": None if analysis.cases.classes is None else more,
        "subset-model": [
            None if analysis.cases.structure.groups is None else form.inline("unit", "Count"),
            pickers.model_picker(analysis),
        ],
        "subset-stepping": [form.inline("hand_strategy", "by"), form.inline("step")],
        "sureness-how": [form.inline("splits"), form.inline("direction", ""), form.inline("strategy", "by")],
        "sureness-settings": form.fields(but=_PLACED),
        "sureness-others": form.control("others"),
    }


def _criteria_in_force(view: View, bench: Workbench) -> list[CriterionSetting]:
    """The stored criteria, with each default replaced by what it stands for."""
    try:
        view.follows(bench.training_set_fit)
        return bench.criteria_in_force
    except InputError:  # the workbench's card says why, and the user needs these fields to mend it
        return list(bench.criteria)


def _criterion(analysis: AnalysisState, place: int, criterion: CriterionSetting) -> html.Div:
    """The fields of one criterion, which read as a sentence."""
    cases = analysis.cases
    is_number = cases.classes is None
    names = ["r2"] if is_number else [name for name in metric_names(cases) if not name.startswith("f1:")]
    titles = {name: cases.with_class_names(Metric.for_cases(name, cases).title) for name in names}
    if place:
        titles = {"": "nothing else", **titles}
    is_margin = is_number if criterion.relative is None else criterion.relative
    scale = 1 if is_number else 100
    value = "" if criterion.value is None else f"{criterion.value * scale:.12g}"
    set_metric = edit(set_criterion, place=place, part="metric")
    set_mode = edit(set_criterion, place=place, part="relative")
    set_value = edit(set_criterion, place=place, part="value", shown_as_margin=is_margin)
    fields = [
        controls.select(f"Score {place + 1}", set_metric, titles, criterion.metric or next(iter(titles))),
        controls.select(f"Kind of goal {place + 1}", set_mode, _MODES, "within" if is_margin else "threshold"),
        controls.text(f"Goal {place + 1}", set_value, value, placeholder=value),
    ]
    labelled = [parts.inline("", field) for field in fields]
    start = "and" if place else html.B("Goal")
    return html.Div([start, *labelled, _unit_words(value, is_margin=is_margin, is_number=is_number)], className="goal")


def _unit_words(value: str, *, is_margin: bool, is_number: bool) -> str:
    """What follows a criterion's number."""
    if not is_margin:
        return "" if is_number else "%"
    reference = "of training on all rows"
    if is_number:
        return reference
    return f"point {reference}" if value == "1" else f"points {reference}"
