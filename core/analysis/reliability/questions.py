"""Answer `Analysis.reliability`, and check new cases before they are scored."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...explanation.contributions import why_no_contributions
from ...risk.policy import ReviewPolicy
from ...risk.predictions import further_columns
from ...risk.referral import Referral
from ...storage.state import AnalysisState
from ...summary import Summary, with_summary
from ...tables.new_sources import NewSource
from ..shared.side_tables import row_reader
from ..shared.table_notes import LazyTableNotes
from ..workspace import Workspace
from .queries import score_settings
from .referral_text import referral_answer, referral_tiles
from .scores import Reliability
from .settings import Policy, ScoreSettings


def review_policy(
    workspace: Workspace, analysis: AnalysisState, asked: Mapping[str, float | None], scope: bool | None = None
) -> Referral:
    """Give the model with its review policy. Any value that is `asked` replaces the analysis's stored policy.

    With `scope`, the scope of use is the policy, and `max_error` is its guarantee.
    """
    ReviewPolicy.of(analysis.cases, None, **asked)  # refuses a wrong one before the model is trained
    given = {name: value for name, value in asked.items() if value is not None}
    if scope and given.keys() - {"max_error"}:
        raise InputError("The scope of use has an error guarantee, and no review budget or guarantee on misses.")
    reliability = Reliability(workspace, analysis)
    if scope:
        reliability.scope_of_use.settings = reliability.scope_of_use.settings.with_keywords(given)
    elif given:
        reliability.policy = Policy().with_keywords(given)
    if scope is not None:
        reliability.policy = reliability.policy.with_keywords({"scope": scope})
    referral = reliability.referral
    facts = [list(tile) for tile in referral_tiles(referral)]
    return with_summary(referral, Summary(referral_answer(referral), (), facts, LazyTableNotes(analysis)))


def check_new_cases(analysis: AnalysisState, new: Any) -> None:
    """Refuse new cases that do not fit the table, before any model is trained for them."""
    further = further_columns(analysis.model(analysis.model_key), analysis.cases)
    if isinstance(new, str | os.PathLike) and Path(new).exists() and not Path(new).is_file():
        raise InputError(f"{new} is not a regular file. Save the new cases in a file first.")
    next(NewSource(new, row_reader(analysis), further).pieces())


def reasons_asked(workspace: Workspace, analysis: AnalysisState, reasons: int | None) -> int:
    """Settle how many reasons `score` gives. Asking for some is refused if the model cannot be explained."""
    why_not = why_no_contributions(analysis.model(analysis.model_key))
    if reasons is None:
        return 0 if why_not else score_settings(workspace, analysis).reasons
    count = ScoreSettings().with_keywords({"reasons": reasons}).reasons
    if count and why_not:
        raise InputError(f"{why_not} Leave out the reasons.")
    return count
