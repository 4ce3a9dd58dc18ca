"""The building blocks of a page."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from .terms import explained, manual_link


def attributes(**named: str | None) -> dict[str, Any]:
    """Turn keywords into HTML attributes with a hyphen: `aria_label` becomes `aria-label`."""
    return {name.replace("_", "-"): value for name, value in named.items() if value is not None}


def page_head(
    question: str,
    answer: str = "Computing…",
    *,
    name: str = "page",
    aside: Any = None,
    marked: bool = True,
    refined: bool = False,
) -> html.Div:
    """The page's question, and its answer in one sentence, whose id is `<name>-answer`. `mark.py` draws the mark.

    An answer that is `refined` while the user works keeps room for two lines, so that nothing below it moves.
    """
    kind = "answer refined" if refined else "answer"
    sentence = html.P(answer, id=f"{name}-answer", className=kind, **attributes(data_testid="answer"))
    asking = html.Div([html.H1(question), html.Span(id="warning-mark") if marked else None], className="asking")
    return html.Div([html.Div([asking, sentence]), aside], className="page-head")


def tabbed(name: str, tabs: Mapping[str, tuple[str, Any]], beside: Any = None) -> html.Div:
    """Lay out tabs, each a title and a body. `<name>.value` is the key of the one on show."""
    # Radio buttons, so that the arrow keys work. The style sheet shows the panel at the place of the one that is on.
    options = [{"label": title, "value": key} for key, (title, _) in tabs.items()]
    strip = html.Fieldset(
        [html.Legend("Task", className="visually-hidden"), dbc.RadioItems(options, next(iter(tabs)), id=name)]
    )
    panels = [html.Section(body, className="stack") for _, body in tabs.values()]
    return html.Div([html.Div(beside, className="beside-tabs"), strip, *panels], className="tabbed")


def with_tab(place: int, *children: Any) -> html.Div:
    """Lay out more of the first or the second tab, below what all tabs share."""
    return html.Div(list(children), className="stack with-tab", **attributes(data_place=str(place)))


def card(
    *children: Any,
    title: str | None = None,
    tools: Sequence[Any] = (),
    name: str | None = None,
    manual: str | None = None,
    heading_id: str | None = None,
) -> html.Section:
    """A titled box. `manual` names the section that explains its method, such as "referral.md#the-policy".

    With a `heading_id`, the title can be redrawn.
    """
    if title is None:
        return html.Section(list(children), className="card", **attributes(id=name))
    heading = html.H2(explained(title), **attributes(id=heading_id))
    titled = heading if manual is None else html.Div([heading, manual_link(manual, title)], className="titled")
    head = html.Div([titled, html.Div(list(tools), className="tools")], className="view-head")
    return html.Section([head, *children], className="card", **attributes(id=name))


def columns(*children: Any, widths: str) -> html.Div:
    """Set parts side by side, with `widths` as in CSS grid. A narrow screen stacks them."""
    return html.Div(list(children), className="columns", style={"--widths": widths})


def menu(title: str, *buttons: Any) -> html.Details:
    """Buttons that are seldom needed, folded away. assets/js/buttons.js closes it."""
    return html.Details([html.Summary(title, className="tool"), html.Div(list(buttons))], className="folded")


def hint(text: Any) -> html.P:
    """A paragraph of small, muted text."""
    return html.P(text, className="hint")


def notes(texts: Iterable[str]) -> html.Ul | None:
    """A list of notes, or None if there are none."""
    items = [html.Li(text) for text in texts]
    return html.Ul(items, className="notes") if items else None


def tiles(facts: Iterable[tuple[str, Any, Any]]) -> html.Div:
    """A row of figures, each with a name above it and an explanation below."""
    shown = [html.Div([html.Span(explained(name)), html.B(value), html.Small(why)]) for name, value, why in facts]
    return html.Div(shown, className="tiles")


def swatch(colour: str, text: str) -> html.Span:
    """A name with a dot of its colour."""
    return html.Span([html.I(style={"background": colour}), text], className="key")


def table(header: Sequence[Any], rows: Iterable[Sequence[Any]], className: str = "") -> html.Div:
    """A plain table that scrolls sideways if it must. An empty `header` leaves out the head."""
    head = html.Thead(html.Tr([html.Th(name) if name else html.Td() for name in header])) if header else None
    body = html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows])
    return html.Div(html.Table([head, body], className=className), className="table-box", tabIndex=0)


def button(
    text: Any,
    *,
    kind: str = "tool",
    pressed: bool | None = None,
    title: str | None = None,
    then: str | None = None,
    **data: str | None,
) -> html.Button:
    """A button. assets/js/buttons.js acts on its `data`, and `then` scrolls to an id."""
    state = None if pressed is None else json.dumps(pressed)
    return html.Button(text, className=kind, title=title, **attributes(data_then=then, aria_pressed=state, **data))


def sets(text: Any, target: str, value: Any, **looks: Any) -> html.Button:
    """A button that gives a value to `id.property`. That changes what is on show, and nothing that is stored."""
    return button(text, data_set=json.dumps([target, value]), **looks)


def hidden_label(label: str, control: Any) -> html.Label:
    """Label a control for screen readers alone, where its purpose is plain to the eye."""
    return html.Label([html.Span(label, className="visually-hidden"), control], className="inline-field")


def named_slider(name: str, slider: Any, className: str = "") -> html.Div:
    """Wrap a slider, so that assets/js/accessibility.js gives its handles that name."""
    return html.Div(slider, className=className, **attributes(data_slider=name))


def field(label: str, control: Any, why: str | None = None) -> html.Label:
    """A labelled control, with an explanation below it."""
    return html.Label([html.Span(explained(label)), control, why and html.Small(why)], className="field")


def inline(label: str, control: Any) -> html.Label:
    """A control with its label on the same line."""
    return html.Label([label, control], className="inline-field")


def view_select(name: str, options: Mapping[str, str], value: str) -> dbc.Select:
    """A drop-down list for choosing what is on show. What is stored takes a control from `controls`."""
    listed = [{"value": key, "label": text} for key, text in options.items()]
    return dbc.Select(id=name, options=listed, value=value, size="sm")


def settings(name: str, *more: Any) -> html.Details:
    """A folded box of settings. A card draws the fields in the element called `name`."""
    return html.Details([html.Summary("Settings"), html.Div(id=name, className="fields"), *more], className="settings")


def config(**values: Any) -> str:
    """The `data-config` of a canvas view; `Config` in assets/js/types.d.ts lists what it may hold."""
    return json.dumps(values)
