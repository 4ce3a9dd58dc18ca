"""The chart of the subgroups has a panel for each measure that it can show."""

import numpy as np
import pandas as pd
import pytest

from surelens.components.model.subgroup_parts import subgroups_figure
from surelens.core import Analysis
from surelens.core.tables.display import AS_WRITTEN


@pytest.mark.parametrize(("rarest", "has_auc"), [(6, False), (100, True)])
def test_a_measure_that_no_subgroup_has_the_cases_for_gets_no_panel(rarest, has_auc):
    y = np.repeat(["a", "b", "c"], [100, 100, rarest])
    x = np.random.default_rng(0).normal(size=len(y)) + (y == "a")
    frame = pd.DataFrame({"x": x, "ward": np.resize(["east", "west"], len(y)), "y": y})
    [result] = Analysis(frame, "y").evaluate(by="ward").models
    layout = subgroups_figure(result, AS_WRITTEN, "ward", result.levels["ward"])["layout"]
    titles = [str(layout[name]["title"]) for name in layout if name.startswith("xaxis")]
    assert any("Accuracy" in title for title in titles)
    assert any("AUC" in title for title in titles) == has_auc
