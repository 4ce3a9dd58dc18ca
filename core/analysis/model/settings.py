"""What the Model page keeps besides the analysis's own choices."""

import msgspec

from ...settings import Settings

KEY = "evaluation"


class ModelSettings(Settings, frozen=True):
    """The Model page's settings."""

    by: tuple[str, ...] | str | None = None
    """The columns whose subgroups are compared. Format 3 stored a single name."""
    bands: dict[str, tuple[float, ...]] = msgspec.field(default_factory=dict)
    """For some columns, the limits between their bands. Dates are days since 1970."""
    robustness: bool = False
    """Whether the comparison includes each model's area under the DDR curve, and its Model Sureness."""
