"""The table at one level of noise, for the linked views to draw."""

from collections.abc import Callable

import numpy as np
from sklearn.decomposition import PCA

from ....arrays import Floats
from ....data.encoder import Encoder
from ....errors import check_range
from ....noise.experiment import Design
from ....noise.sampling import add_noise
from ...analysis import Analysis
from ...memo import remembered

MAX_NOISY_CELLS = 10_000_000


@remembered(1)
def _flattening(analysis: Analysis) -> Callable[[Floats], Floats]:
    """The PCA of the data as measured, so that the picture stays put while the noise rises."""
    values = analysis.cases.values
    encoder = Encoder(analysis.cases.schema, values)
    if encoder.width < 2:
        return lambda noisy: np.pad(encoder.transform(noisy), [(0, 0), (0, 1)])
    pca = PCA(2, random_state=0).fit(encoder.transform(values))
    return lambda noisy: pca.transform(encoder.transform(noisy))


def noisy_columns(analysis: Analysis, design: Design, level: float) -> Floats:
    """A row for each feature, all at the same ratio, and then two for the projection."""
    check_range("The level", level, 0, 1)
    cases, rng = analysis.cases, np.random.default_rng(analysis.choices.seed)
    values, ratios = cases.values, np.ones(len(cases.schema.names))
    if design.noise != "labels" and level < 1:
        ratios[design.noisy_features(cases)] = level
        values = np.where(
            ratios == 1, values, add_noise(cases.schema, values, np.arange(len(values)), ratios, rng, design.noise)
        )
    return np.vstack([values.T, _flattening(analysis)(values).T])
