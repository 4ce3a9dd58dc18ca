"""Surelens without a browser. The names listed here are the public interface; the modules below are private."""

from .data.table import read_table
from .hyperblocks.classifier import HyperblockClassifier
from .noise.curve import ddr_curve
from .reliability.estimator import RUEstimator
from .reliability.scorer import RUScorer
from .sureness.measure import measure_sureness

__all__ = ["HyperblockClassifier", "RUEstimator", "RUScorer", "ddr_curve", "measure_sureness", "read_table"]
