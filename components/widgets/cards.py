"""A card is a function that draws part of a page from what is stored. It changes nothing.

It is drawn again after an edit on one of its topics, when one of its inputs changes, and when a job that it waits for
ends. assets/js/cards.js is the browser's side.
"""

import json
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from ...core.analysis.workspace import StaleError, Workspace
from ...core.errors import InputError
from ...core.jobs.ledger import JobState
from ...core.storage.state import AnalysisState, GoneError
from .charts import WAITING, blank
from .parts import attributes
from .terms import explained

TOPICS = ("page", "case", "selection", "subset", "writing")
"""What an operation may redraw. Every card follows the first."""
Drawn = dict[str, Any]
"""A value for each output. Children, figures and rows that are left out are cleared."""
_ANSWERS = ("children", "figure", "rowData")


@dataclass
class View:
    """The analysis that a card is drawn for, and the jobs that it waits for."""

    workspace: Workspace
    analysis: AnalysisState
    changed: frozenset[str] = frozenset()
    """The inputs and topics that brought this about."""
    remark: str | None = None
    """What the last edit had to say."""
    repeating: str | None = None
    """The operation that the browser keeps sending."""
    jobs: list[dict[str, Any]] = field(default_factory=list)

    def needs(self, job: JobState, *, partial: bool = False) -> bool:
        """Tell whether a job is done, and show its progress until then. `partial` draws each partial result."""
        return self._watch(job, shown=True, partial=partial)

    def follows(self, job: JobState) -> bool:
        """Tell whether a job is done whose progress another card shows."""
        return self._watch(job, shown=False, partial=False)

    def _watch(self, job: JobState, **how: bool) -> bool:
        if not job.done:
            self.jobs.append(job_facts(job) | how)
        return job.done


def job_facts(job: JobState) -> dict[str, Any]:
    """Describe a job's state for the browser."""
    names = ("id", "status", "active", "words", "details", "progress", "updates")
    return {name: getattr(job, name) for name in names}


def waiting_words(job: JobState) -> str:
    """The headline of a page whose answer is not there, or not yet."""
    return WAITING if job.active else "No answer yet. The reason is below."


def _parts(target: str) -> tuple[str, str]:
    name, _, part = target.partition(".")
    return name, part or "children"


@dataclass(frozen=True)
class Card:
    """A drawing function with its outputs, its inputs, and the topics on which it is drawn again."""

    draw: Callable[..., Drawn]
    outputs: tuple[str, ...]
    inputs: Mapping[str, str]
    topics: tuple[str, ...]

    @property
    def name(self) -> str:
        """The id of its first output."""
        return _parts(self.outputs[0])[0]

    def status(self) -> html.Div:
        """Lay out the element that shows its progress, or why it cannot be drawn. The page must have it."""
        answers = [name for name, part in map(_parts, self.outputs) if part in _ANSWERS]
        about = json.dumps({"name": self.name, "topics": self.topics, "answers": answers})
        shown = html.Div(id=f"{self.name}-status", **attributes(data_card=about))
        return html.Div([dcc.Store(id=f"{self.name}-again"), shown], className="job-panel")

    def register(self, app: Dash, workspace: Workspace, *, any_revision: bool = False) -> None:
        """Add the Dash callback that draws it."""
        sources = {topic: f"changed-{topic}.data" for topic in self.topics} | dict(self.inputs)
        outputs = {target: Output(*_parts(target)) for target in self.outputs}

        @app.callback(
            output=outputs | {"status": Output(f"{self.name}-status", "data-config")},
            inputs={
                "given": {name: Input(*_parts(source)) for name, source in sources.items()},
                "again": Input(f"{self.name}-again", "data"),
                "reference": State("analysis", "data"),
            },
        )
        def redraw(given: dict[str, Any], again: Any, reference: dict[str, str]) -> Drawn:
            changed = frozenset(name for name, source in sources.items() if source in ctx.triggered_prop_ids)
            revision = None if any_revision else reference["revision"]
            drawn = self.answer(workspace, reference["id"], revision, given, changed)
            return {
                target: explained(value) if target.endswith("-answer") else value for target, value in drawn.items()
            }

    def answer(
        self,
        workspace: Workspace,
        analysis_id: str,
        revision: str | None,
        given: dict[str, Any],
        changed: frozenset[str] = frozenset(),
    ) -> Drawn:
        """Draw every output, and the `status`. `given` has the inputs, and the last signal on each topic."""
        signals = filter(None, (given.get(topic) for topic in self.topics))
        last: dict[str, Any] = max(signals, key=lambda signal: signal["serial"], default={})
        status: dict[str, Any] = {"seen": last.get("serial", 0), "drawn": time.time(), "jobs": []}
        drawn: Drawn = {}
        status["changes"] = dict(workspace.changes[analysis_id])
        try:
            analysis = workspace.analysis(analysis_id, revision)
            view = View(workspace, analysis, changed, last.get("remark"), last.get("repeating"), status["jobs"])
            drawn = self.draw(view, **{name: given[name] for name in self.inputs})
        except GoneError as error:  # what was typed stays on the page, to be copied
            status |= {"problem": str(error), "gone": True}
            drawn = dict.fromkeys(self.outputs, no_update)
        except InputError as error:
            status |= {"problem": str(error), "stale": isinstance(error, StaleError)}
        except Exception as error:
            logging.getLogger(__name__).exception("The card %s could not be drawn", self.name)
            status["problem"] = f"Something went wrong: {type(error).__name__}: {error}"
        waiting = any(job["active"] for job in status["jobs"])
        rest = {target: _cleared(_parts(target)[1], waiting) for target in self.outputs if target not in drawn}
        if waiting and not drawn and _parts(self.outputs[0])[1] == "children":
            rest[self.outputs[0]] = html.Span(WAITING, className="waiting")
        return rest | drawn | {"status": json.dumps(status)}


def on_tabs(source: str, keys: str | tuple[str, ...], *cards: Card) -> list[Card]:
    """Make cards rest, and so start no job, while another tab is on show."""

    def resting(card: Card) -> Card:
        def draw(view: View, shown_tab: str, **inputs: Any) -> Drawn:
            return card.draw(view, **inputs) if shown_tab in ((keys,) if isinstance(keys, str) else keys) else {}

        return replace(card, draw=draw, inputs={**card.inputs, "shown_tab": source})

    return list(map(resting, cards))


def after(first: Card, *cards: Card) -> list[Card]:
    """Make cards wait until another is drawn, so that they do not take the server's time from it."""

    def waiting(card: Card) -> Card:
        def draw(view: View, first_status: str | None, **inputs: Any) -> Drawn:
            return card.draw(view, **inputs)

        # Dash holds a callback back for as long as one of its inputs is about to change.
        return replace(card, draw=draw, inputs={**card.inputs, "first_status": f"{first.name}-status.data-config"})

    return list(map(waiting, cards))


def _cleared(part: str, waiting: bool) -> Any:
    if part == "figure":
        return blank(WAITING if waiting else "")
    return {"children": None, "rowData": [], "data-config": "{}"}.get(part, no_update)


def draws(*outputs: str, on: tuple[str, ...] = (), **inputs: str) -> Callable[[Callable[..., Drawn]], Card]:
    """Make a card of `function(view, **inputs)`, with the topics that it is `on`.

    Outputs and inputs are written `id.property`, or `id` for the children.
    """
    return lambda function: Card(function, outputs, inputs, ("page", *on))
