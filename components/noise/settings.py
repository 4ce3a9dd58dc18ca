"""The card that chooses the models to compare and the noise that they get."""

from typing import Any

from dash import html

from ...core.analysis.noise.curves import Noise, change
from ...core.models.metrics import Metric
from ...core.noise.experiment import METRICS
from ..widgets import controls, parts, pickers
from ..widgets.cards import Drawn, View, draws
from ..widgets.controls import edit
from ..widgets.forms import Form

_PLACED = ("models", "noise", "when", "features")


def frame() -> html.Section:
    """Lay out the empty card."""
    choices = html.Div(id="noise-choices", className="stack tight")
    return parts.card(choices, parts.settings("noise-settings"), title="Models to compare")


@draws("noise-choices", "noise-settings", "noise-kinds", "noise-source")
def show(view: View) -> Drawn:
    """Draw the settings, and the pickers at the top of the page."""
    analysis = view.analysis
    noise = Noise(view.workspace, view.analysis)
    cases = analysis.cases
    metrics = {name: cases.with_class_names(Metric.for_cases(name, cases).title) for name in METRICS[cases.task]}
    on_labels = noise.settings.noise == "labels"
    form = Form(
        noise.settings,
        change,
        choices={"models": analysis.trainable_models, "metric": metrics},
        disabled=["when"] if on_labels else [],
    )
    return {
        "noise-choices": [html.Div(form.control("models"), className="two-columns"), *_features(noise, on_labels)],
        "noise-settings": form.fields(but=_PLACED),
        "noise-kinds": [form.inline("noise"), form.inline("when", "")],
        "noise-source": pickers.training_picker(view, "each draw's training set"),
    }


def _features(noise: Noise, disabled: bool) -> list[Any]:
    """The list that adds a feature to those that get noise, and a button to remove each."""
    label = "Features that get noise"
    chosen = noise.settings.features
    display = noise.analysis.display
    rest = {name: display.column(name) for name in noise.analysis.cases.schema.names if name not in chosen}
    prompt = "None" if disabled else "All"
    if chosen:
        prompt = "Add another…"
    removers = [
        controls.press(
            f"{display.column(name)} ×",
            edit(change, name="features", value={"item": name, "on": False}),
            title="Remove this feature",
        )
        for name in chosen
    ]
    adder = controls.adder(label, edit(change, name="features"), rest, prompt, disabled=disabled)
    return [parts.field(label, adder), html.Div(removers, className="tools") if chosen else None]
