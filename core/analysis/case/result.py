"""What `Analysis.explain` returns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...summary import Summarized
from . import text


@dataclass(frozen=True)
class ExplainedCase:
    """One case's answers. A part that cannot be had is None or empty, and `answers` says why.

    Attributes
    ----------
    prediction, probability, risk, refer, outside : as `score` gives them.
    base, contributions : the mean output for the training rows, and what each column adds to it. They add up to the
        probability or to the predicted number; for a model without probabilities, to its decision score.
    changes : up to three, each a mapping from columns to their new values.
    flips : the shares of the refits (`retraining`) and of the simulated errors (`measurement`) that change it.
    neighbors : the nearest training rows. `rule` is the number of the rule that decides the case.
    headline, answers : the page's headline, and its answer to each of its six questions.
    """

    prediction: Any
    probability: float | None
    risk: float | None
    base: float | None
    contributions: dict[str, float]
    changes: list[dict[str, Any]]
    flips: dict[str, float | None]
    refer: bool
    outside: bool
    neighbors: list[int]
    rule: int | None
    headline: str
    answers: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        """The case's entry in the JSON of `surelens explain`."""
        keys = ("prediction", "probability", "risk", "base", "contributions", "changes", "flips")
        return {key: getattr(self, key) for key in keys}


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Summarized):
    """The explained `cases`, in the order in which they were given, as `Analysis.explain` returns them."""

    cases: list[ExplainedCase]
    notes: list[str]

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the contributions, with a row for each case."""
        return pd.DataFrame([case.contributions for case in self.cases])

    def to_text(self) -> str:
        """Each case's headline, and then its answers."""
        lines = []
        for case in self.cases:
            lines += [case.headline, *(f"  {question} {answer}" for question, answer in case.answers.items()), ""]
        return "\n".join([*lines, text.NOT_CAUSES])

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `surelens explain`."""
        return {"cases": [case.to_dict() for case in self.cases], "notes": self.notes}

    def __repr__(self) -> str:
        return f"<Explanation: {self.headline}>"
