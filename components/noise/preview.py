"""See the noise: the linked views at a DDR that the user slides."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from dash import Dash, Input, Output, State, dcc, html
from dash.exceptions import PreventUpdate

from ...core.noise.experiment import Design
from ...core.noise.result import NoiseResult
from ...core.noise.sampling import signal_to_noise
from ...core.words import number
from ...core.workspace.analysis import Analysis
from ...core.workspace.axes import view_axes
from ...core.workspace.noisy_views import MAX_NOISY_CELLS
from ...core.workspace.workspace import Workspace
from ..widgets import parts, views
from ..widgets.jobs import News, jobs_of
from ..widgets.parts import Reference, card, columns, config, hint

_FEATURES_LISTED = 40


def preview_cards(analysis: Analysis) -> list[Any]:
    slider = dcc.Slider(
        id="noise-level",
        min=0,
        max=1,
        step=0.05,
        value=0.3,
        marks=None,
        allow_direct_input=False,
        updatemode="drag",
    )
    dial = card(
        html.Label(
            [html.Span("As measured"), parts.named_slider("Share of noise", slider), html.Span("Pure noise")],
            className="replay dial",
        ),
        html.Div(id="noise-point"),
        html.Div(id="noise-dial", hidden=True, **parts.attributes(data_view="dial")),
        title="See the noise",
        name="see",
    )
    units = card(html.Div(id="noise-units", className="scrolling"), title="Each feature's noise, in its own units")
    if analysis.cases.values.size > MAX_NOISY_CELLS:
        return [
            dial,
            hint(f"The table has more than {MAX_NOISY_CELLS:,} cells, too many to redraw under noise."),
            units,
        ]
    return [
        dial,
        views.parcoords("The cases at this level", height=240, noisy=True),
        views.selection_bar(),
        columns(views.scatter("Their map", height=230, noisy=True), units, widths="1fr 1fr"),
    ]


def register_preview(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("noise-point", "children"),
        Output("noise-units", "children"),
        Output("noise-dial", "data-config"),
        Input("noise-level", "value"),
        Input("noise-asked", "data"),
        Input("noise-news", "data"),
        State("analysis", "data"),
    )
    def show(noise: float, asked: Any, news: News, reference: Reference) -> tuple[Any, ...]:
        if not asked:
            raise PreventUpdate
        analysis, design, level = workspace.current(**reference), Design(**asked["design"]), round(1 - noise, 6)
        decibels = signal_to_noise(level)
        ratio = f"{level / (1 - level):.3g} : 1" if level < 1 else "no noise"
        facts = [
            ("DDR", f"{level:z.2f}", f"{1 - level:.0%} of the variance is noise"),
            ("Signal to noise", ratio, f"{decibels:.1f} dB".replace("-", "−") if np.isfinite(decibels) else ""),
        ]
        if news and (job := jobs_of(workspace, news)[0]).done:
            for curve in NoiseResult._from_dict(workspace.jobs.summary(job)).curves[:4]:
                score = float(np.interp(level, curve.ddr, curve.test))
                facts.append(
                    (
                        curve.title,
                        f"{score:z.2f}",
                        f"against {curve.test[-1]:z.2f} as measured; score × DDR is {score * level:z.2f}",
                    )
                )
        query = urlencode(
            {
                "level": level,
                "noise": design.noise,
                "feature": design.noisy_features(analysis.cases) if design.features else [],
            },
            doseq=True,
        )
        drawn = config(noise=query) if analysis.cases.values.size <= MAX_NOISY_CELLS else config()
        return parts.tiles(facts), _units(analysis, design, level), drawn


def _units(analysis: Analysis, design: Design, level: float) -> list[Any]:
    cases, redrawn = analysis.cases, f"redrawn in {1 - level**0.5:.0%} of the cases"
    if design.noise == "labels":
        spoiled = redrawn if cases.classes else f"off by ± {number(np.nanstd(cases.y) * (1 - level) ** 0.5)}"
        return [hint(f"The features stay as measured. In training, {analysis.table.target} is {spoiled}.")]
    telling = {axis.name: axis.separation for axis in view_axes(analysis).values()}
    features = sorted(design.noisy_features(cases), key=lambda feature: -telling.get(cases.schema.names[feature], 0))

    def row(feature: int) -> list[str]:
        if not cases.schema.is_numeric[feature]:
            return [cases.schema.names[feature], "", redrawn]
        spread = float(np.nan_to_num(pd.Series(cases.values[:, feature]).std(ddof=0)))
        return [cases.schema.names[feature], f"± {number(spread)}", f"± {number(spread * (1 - level) ** 0.5)}"]

    more = (
        hint(f"The {_FEATURES_LISTED} most telling of {len(features):,}.") if len(features) > _FEATURES_LISTED else None
    )
    return [
        parts.table(["Feature", "Spread in all (sd)", "Of which noise (sd)"], map(row, features[:_FEATURES_LISTED])),
        more,
    ]
