"""Recognise a model that is given again by what it predicts, whatever its file or its settings."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ...errors import InputError
from ...evaluation.answers import Answers
from ...models.describe import title_of
from ...models.fingerprint import differing
from ...models.given import ModelSpec
from ...models.originals import with_inputs
from ...models.stored import StoredModel
from ...storage.state import AnalysisState
from ...tables.user_frames import UserFrames
from ...words import counted
from ..shared.answers import judged_answers

IfDifferent = Literal["add", "refuse", "replace"]


def is_at_hand(given: ModelSpec) -> bool:
    """Whether the model itself is available, and not only its stored predictions."""
    return not isinstance(given.model, StoredModel)


def known_as(
    analysis: AnalysisState, given: ModelSpec, frames: UserFrames | None, if_different: IfDifferent
) -> str | None:
    """The key of the absent model whose place this one takes, if any."""
    absent = {key: one.model for key, one in analysis.given_models.items() if not is_at_hand(one)}
    chosen = analysis.model_key
    differences = {}
    for key in sorted(absent, key=lambda key: key != chosen):
        if absent[key].predicted is not None:
            differences[key] = _difference(analysis, key, given, frames)
            if not differences[key]:
                return key
    if chosen not in absent:
        return None
    if chosen not in differences or if_different == "replace":  # without stored predictions, the user's word holds
        return chosen
    if if_different == "refuse":
        raise InputError(
            f"{title_of(given)} is not the model that this analysis was saved with: {differences[chosen]}. Give that "
            "model, or calibrate anew for this one with --recalibrate, with recalibrate=True in Python, or "
            "by pressing Calibrate anew on the Reliability page before you upload it."
        )
    return None


def _difference(analysis: AnalysisState, key: str, given: ModelSpec, frames: UserFrames | None) -> str:
    """Say how a model's predictions differ from those stored under a key. Empty if they do not."""
    stand_in = analysis.own_models[key]
    stored: StoredModel = stand_in.model
    assert stored.predicted is not None
    rows = np.flatnonzero(Answers(stored.predicted, None, False).answered)
    try:
        [given], originals = with_inputs(
            [replace(given, frozen=given.frozen or stand_in.frozen)], analysis.table, frames
        )
        trial = replace(analysis, own_models={key: given}, originals=originals)
        answers = judged_answers(trial, key)
    except InputError as error:
        return str(error).removesuffix(".")
    differs = differing(answers.predicted[rows], stored.predicted[rows], len(rows))
    differs |= differing(None if answers.ranks is None else answers.ranks[rows], stored.ranks(rows), len(rows))
    if not differs.any():
        return ""
    return f"its prediction or its scores differ for {differs.sum():,} of {counted(len(rows), 'row')}"
