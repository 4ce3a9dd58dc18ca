"""The tab as a whole: what the model relies on, and below it the fewest features."""

from dash import html

from ..widgets.cards import on_tabs
from ..widgets.page import Tab
from ..widgets.parts import columns
from . import contributions, fewest


def _layout() -> list[html.Div | html.Section]:
    return [columns(*contributions.frames(), widths="minmax(0, 1fr) minmax(0, 1fr)"), fewest.frame()]


TAB = Tab(
    "Features",
    _layout,
    cards=tuple(on_tabs("model-tab.value", "features", contributions.show, contributions.show_dependence, fewest.show)),
    downloads=(),
)
