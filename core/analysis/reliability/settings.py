"""The settings of the RU scores, of the policy for manual review, and of the scope of use."""

from typing import Annotated, Self

from ...settings import About, Settings

_DISTANCES = {"euclidean": "Euclidean", "manhattan": "Manhattan", "chebyshev": "Chebyshev"}
_SCORES = {"radius": "Distance (radius)", "lof": "Local density (LOF)", "ecod": "Extreme values (ECOD)"}
_UNCERTAINTIES = {"auto": "Rank among training cases", "entropy": "Entropy itself"}


def _share(label: str, why: str, *, low: float = 0, flag: str | None = None) -> About:
    return About(label, why, low=low, high=1, percent=True, flag=flag)


class RUSettings(Settings, frozen=True):
    """The settings of the RU scores. Those that `RUScorer` and `Calibration` also have go by the same names."""

    caution: Annotated[float, About("weakRU is high from", "This changes no verdict.", low=0, high=1)] = 0.5
    danger: Annotated[float, About("strongRU is high from", "This changes no verdict.", low=0, high=1)] = 0.5
    n_neighbors: Annotated[
        int, About("Neighbours (k)", "How many similar cases to look at.", low=1, flag="neighbors")
    ] = 10
    outlier_ratio: Annotated[
        float, _share("Expected outliers", "The higher, the more cases count as unusual.", flag="outlier-ratio")
    ] = 0.1
    outlier_sd: Annotated[float, _share("SD of the outlier share", "How unsure the expected share is.", low=1e-4)] = 0.1
    uncertain_ratio: Annotated[
        float,
        _share("Expected ambiguous cases", "The higher, the more cases count as ambiguous.", flag="uncertain-ratio"),
    ] = 0.1
    uncertain_sd: Annotated[
        float, _share("SD of the ambiguous share", "How unsure the expected share is.", low=1e-4)
    ] = 0.1
    metric: Annotated[str, About("Distance", choices=_DISTANCES, flag="metric")] = "euclidean"
    outlier_score: Annotated[str, About("Outlier score", choices=_SCORES, flag="outlier-score")] = "radius"
    uncertainty: Annotated[str, About("Measure of ambiguity", choices=_UNCERTAINTIES)] = "auto"

    def for_search(self) -> Self:
        """Keep only the settings on which the search for neighbours depends."""
        return type(self)(n_neighbors=self.n_neighbors, metric=self.metric, outlier_score=self.outlier_score)


class Policy(Settings, frozen=True):
    """The policy for manual review. At most one of its numbers is set, and with `scope` it lies dormant."""

    refer: Annotated[
        float | None,
        About(
            "Review budget: the share of cases for manual review",
            low=0,
            high=1,
            percent=True,
            empty="0.1",
            flag="refer",
        ),
    ] = None
    max_error: Annotated[
        float | None,
        About(
            "Or an error guarantee: the most error among the cases that are not reviewed",
            "A share or, for a numeric target, a mean error in its units.",
            low=0,
            flag="max-error",
        ),
    ] = None
    max_missed: Annotated[
        float | None,
        About(
            "Or guarantee that at most this share of the positive cases is missed",
            "For two classes. Only cases that are predicted negative are then reviewed.",
            low=0,
            high=1,
            percent=True,
            flag="max-missed",
        ),
    ] = None
    scope: Annotated[
        bool | None,
        About(
            "Or review every case outside the scope of use",
            "With --max-error, that is the scope's guarantee.",
            flag="scope",
        ),
    ] = None


class ScoreSettings(Settings, frozen=True):
    """The settings of the verdicts on new cases."""

    reasons: Annotated[
        int,
        About(
            "Reasons for each decision",
            "The values that push hardest towards it, as reason_1 and so on.",
            low=0,
            high=100,
            flag="reasons",
        ),
    ] = 0


class ScopeSettings(Settings, frozen=True):
    """The settings of the scope of use."""

    max_error: Annotated[
        float | None,
        About(
            "Error guarantee inside the blocks",
            "A share or, for a numeric target, a mean error in its units.",
            low=0,
            empty="half of the model's error, or what the rows can guarantee",
            flag="max-error",
        ),
    ] = None
    max_blocks: Annotated[int, About("The most blocks", low=1, high=12, flag="max-blocks")] = 5
