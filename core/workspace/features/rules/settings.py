"""The settings of the rules."""

from typing import Annotated

from ...settings import About, Settings


class RuleSettings(Settings, frozen=True):
    """Without the first two, they are chosen so that the rules are few enough to read."""

    max_impurity: Annotated[
        float | None,
        About(
            "Wrong cases allowed", "0 gives pure rules.", low=0, high=0.5, percent=True, empty="auto",
            flag="max-impurity",
        ),
    ] = None  # fmt: skip
    min_size: Annotated[
        int | None,
        About("Smallest rule, in cases", "Not counting those in other rules.", low=1, empty="auto", flag="min-size"),
    ] = None
    minimize: Annotated[bool, About("Search for fewer rules", "They cover the same cases.", flag="minimize")] = False
    time_limit: Annotated[float, About("Seconds for that search", low=0, flag="time-limit")] = 10.0
    bands: Annotated[int, About("Bands to cut the target into", "If it is a number.", low=2, high=10, flag="bands")] = 3
    growth_step: Annotated[int | None, About("Cases a step", low=1, empty="auto")] = None
