"""The settings of the Features tab."""

from typing import Annotated

from ...settings import About, Settings


class FeatureSettings(Settings, frozen=True):
    """The settings of the partial dependence."""

    column: Annotated[
        str | None,
        About(
            "Feature",
            "The one whose partial dependence is shown.",
            empty="the one that contributes most",
            flag="column",
        ),
    ] = None
