"""The settings of the DDR curves."""

from typing import Annotated

from ...settings import About, Settings

RANKED_FEATURES = 30
"""How many features are ranked by default. Each costs a fit for every draw."""

_NOISES = {
    "gaussian": "Gaussian",
    "uniform": "Uniform",
    "heteroscedastic": "Growing with the value",
    "labels": "Wrong training labels",
}
_TIMES = {"always": "in training and in use", "in-use": "in use only"}
_METRICS = {"f1": "F1", "accuracy": "accuracy", "r2": "R²", "nmse": "1 − MSE / range²"}
_CONSTRAINTS = {"mean": "Mean of the ratios", "squares": "Mean of their squares"}


class NoiseSettings(Settings, frozen=True):
    """The settings of the DDR curves. Those that `Design` has too are passed to it by name."""

    models: Annotated[tuple[str, ...], About("Models to compare")] = ()
    chosen_with: str | None = None
    """The analysis's model when `models` were ticked. If that has changed since, the new one is added."""
    noise: Annotated[
        str, About("Noise", "The distribution of the noise, or wrong labels.", choices=_NOISES, flag="noise")
    ] = "gaussian"
    when: Annotated[
        str,
        About("When", "With noise in use only, the model learns from clean data.", choices=_TIMES, flag="when"),
    ] = "always"
    features: Annotated[tuple[str, ...], About("Features that get noise", empty="all", flag="feature")] = ()
    metric: Annotated[str | None, About("Score", choices=_METRICS, empty="f1, or r2 for regression", flag="metric")] = (
        None
    )
    constraint: Annotated[
        str,
        About(
            "The table's DDR",
            "Each feature gets a random DDR of its own. A curve's level is their mean, or the root of the mean of "
            "their squares.",
            choices=_CONSTRAINTS,
            flag="constraint",
        ),
    ] = "mean"
    levels: Annotated[
        int | tuple[float, ...] | None,
        About(
            "Levels",
            "The number of evenly spaced points on each curve. Otherwise they are placed where it bends.",
            low=2,
            high=1001,
            empty="auto",
            flag="levels",
        ),
    ] = None
    draws: Annotated[
        int | None,
        About(
            "Draws",
            "Repeats, each with a new split and new noise. Otherwise they end once the curve has settled.",
            low=1,
            high=1000,
            empty="auto",
            flag="draws",
        ),
    ] = None
    max_rows: Annotated[
        int | None,
        About(
            "Row limit", "A larger table is sampled. Type “all” to use every row.", low=20, empty="all", flag="max-rows"
        ),
    ] = 2_000
    errors: tuple[tuple[str, float], ...] = ()
    """The real errors, as pairs of a feature and a standard deviation."""
