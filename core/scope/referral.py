"""A scope of use as the policy for manual review."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Mask
from ..risk.assessor import Assessed
from ..risk.calibrated import AssessedRows
from ..risk.check import Check
from ..risk.policy import ReviewPolicy
from ..risk.referral import Referral
from .export import as_dicts
from .guarantee import Scope


class ScopeReferral(Referral):
    """A model that decides alone inside its scope of use, unless a case is unlike the training data.

    Its verdicts have a further column, `block`: the number of the case's block, or 0.
    """

    def __init__(
        self, referral: Referral, scope: Scope, notes: list[str], summarized: Callable[[Check], Check]
    ) -> None:
        """Put a scope in the place of a referral's policy. The `notes` say what limits the scope's guarantee."""
        assessor = replace(referral.assessor, block_numbers=scope.block_numbers)
        cases = assessor.learner.cases

        def located(part: AssessedRows) -> AssessedRows:
            return AssessedRows(part.rows, assessor.located(part.assessed, cases.values[part.rows]))

        calibrated = referral.calibrated
        super().__init__(
            assessor,
            replace(calibrated, calibration=located(calibrated.calibration), tested=located(calibrated.tested)),
            ReviewPolicy.of(cases, assessor.learner.model.cutoff, max_error=scope.max_error),
            refitted=referral.refitted,
            tested_on="test rows" if calibrated.is_cross_validated else referral.tested_on,
            saved_limit=math.inf if scope.is_guaranteed else -math.inf,
            summarized=summarized,
            find_reasons=referral.find_reasons,
        )
        self.scope = scope
        self.is_possible = scope.is_guaranteed
        self._scope_notes = notes

    @property
    def tested(self) -> AssessedRows:
        return self.calibrated.tested.only(self.scope.tester.rows.test.rows)

    @property
    def policy_notes(self) -> list[str]:
        return self._scope_notes

    def referred(self, assessed: Assessed) -> Mask:
        return np.asarray(np.isinf(assessed.priority) | (assessed.blocks == 0))

    def policy_reason(self, risk: float) -> str:
        return "It lies outside the scope of use." if self.is_possible else "No scope of use is guaranteed."

    def verdicts(self, assessed: Assessed, *, risk_interval: bool = False) -> pd.DataFrame:
        return super().verdicts(assessed, risk_interval=risk_interval).assign(block=assessed.blocks)

    def to_dict(self) -> dict[str, Any]:
        result = super().to_dict()
        result["policy"]["scope"] = as_dicts(self.scope)
        return result
