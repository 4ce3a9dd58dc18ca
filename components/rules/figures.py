"""How many cases stand behind each rule."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from ...core.hyperblocks.blocks import Block
from ..widgets.charts import Figure, figure, named_bars, plain
from ..widgets.palette import NEUTRAL


def rules_figure(rules: Sequence[tuple[str, Block]], keys: dict[Any, tuple[str, str]]) -> Figure:
    """Each rule comes with its title. `keys` has the colour and the name for each label."""
    bars = []
    for label, (colour, name) in keys.items():
        own = {place: block for place, (_, block) in enumerate(rules) if block.label == label}
        bars.append(
            go.Bar(
                x=[block.size - block.wrong for block in own.values()], y=list(own), orientation="h",
                name=plain(name, 30), marker_color=colour, hovertemplate="%{hovertext}<extra></extra>",
                hovertext=["<br>".join(map(plain, [*block.clauses, block.support])) for block in own.values()],
            )
        )  # fmt: skip
    if any(wrong := [block.wrong for _, block in rules]):
        hatched = {"color": NEUTRAL, "pattern": {"shape": "/"}}
        bars.append(go.Bar(x=wrong, orientation="h", name="another class", marker=hatched, hoverinfo="x"))
    return figure(
        bars,
        barmode="stack",
        bargap=0.3,
        showlegend=True,
        legend={"traceorder": "normal"},
        xaxis={"title": "Training cases in the rule"},
        yaxis=named_bars([title for title, _ in rules], 60),
    )
