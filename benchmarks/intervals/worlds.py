"""Populations of predictions, from which test sets are drawn and in which the true scores are known."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, ndtri

from surelens.core.evaluation.scores import Outcomes
from surelens.core.tables.cases import Cases
from surelens.core.tables.structure import SplitKeys


@dataclass(frozen=True, eq=False)
class Sample:
    """Some cases with two models' predictions for them."""

    cases: Cases
    first: Outcomes
    second: Outcomes
    ward: pd.Series
    """A column of subgroups, which hold a fifth and four fifths of the rows."""


@dataclass(frozen=True)
class World:
    """A simulated population of predictions, and the size and structure of its test sets."""

    rows: int
    classes: int = 2
    """0 for a numeric target."""
    prevalence: float = 0.35
    apart: float = 2.0
    """The distance between the classes' scores, in standard deviations."""
    group_size: int = 1
    day_size: int = 0
    memory: float = 0.0
    """The correlation between the difficulties of one day and the next."""
    skew: float = 0.0
    """The standard deviation of the logarithm of a numeric target's noise; 0 for normal noise."""
    weighted: bool = False
    differing: float = 1.0
    """The share of the rows on which the second model is not the first."""

    def population(self, rng: np.random.Generator, rows: int) -> Sample:
        """Draw a huge sample, for the true scores.

        A rare class is oversampled and weighted down, so that its scores are exact too.
        """
        common = replace(self, rows=rows, prevalence=max(self.prevalence, 0.05), group_size=1, memory=0)
        sample = replace(common, day_size=min(self.day_size, 1)).draw(rng)
        if common.prevalence == self.prevalence:
            return sample
        odds = self.prevalence / (1 - self.prevalence) * (1 - common.prevalence) / common.prevalence
        return replace(sample, cases=replace(sample.cases, weights=np.where(sample.cases.y == 1, odds, 1.0)))

    def draw(self, rng: np.random.Generator) -> Sample:
        """Draw one test set."""
        groups = np.arange(self.rows) // self.group_size
        days = np.arange(self.rows) // self.day_size if self.day_size else None
        shared = rng.normal(size=(3, groups[-1] + 1))[:, groups]
        signal, own, other = 0.9 * shared + 0.19**0.5 * rng.normal(size=(3, self.rows))
        other = np.where(rng.random(self.rows) < self.differing, 0.6 * own + other, own)
        scale = 1 if days is None else self._difficulty(rng, days[-1] + 1)[days]
        if self.classes:
            first, second = self._of_classes(signal, own * scale, other * scale)
        else:
            first, second = self._of_numbers(signal, own * scale, other * scale, rng)
        structure = SplitKeys(groups if self.group_size > 1 else None, None if days is None else days * 1.0)
        # Hard rows weigh more, so that ignoring the weights gives other scores.
        weights = rng.lognormal(0, 0.8, self.rows) * (1 + (own > 1)) if self.weighted else None
        cases = replace(_template(self.classes), y=first.truth, structure=structure, weights=weights)
        return Sample(cases, first, second, pd.Series((groups % 5 == 0) * 1))

    def _difficulty(self, rng: np.random.Generator, days: int) -> np.ndarray:
        shocks = rng.normal(size=days)
        shocks[1:] *= np.sqrt(1 - self.memory**2)
        return np.exp(0.5 * lfilter([1], [1, -self.memory], shocks))

    def _of_classes(self, signal: np.ndarray, *noises: np.ndarray) -> list[Outcomes]:
        if self.classes == 2:
            truth = (signal > ndtri(1 - self.prevalence)) * 1
            chances = [expit(self.apart * (truth - 0.5) + noise) for noise in noises]
            return [Outcomes(truth, (one > 0.5) * 1, np.column_stack([1 - one, one]), 2, 1, True) for one in chances]
        truth = np.searchsorted(ndtri(np.linspace(0, 1, self.classes + 1)[1:-1] ** 2), signal)
        found = []
        for noise in noises:
            ranks = np.exp(-((truth[:, None] + noise[:, None] / self.apart - np.arange(self.classes)) ** 2))
            found.append(
                Outcomes(truth, ranks.argmax(axis=1), ranks / ranks.sum(axis=1)[:, None], self.classes, None, True)
            )
        return found

    def _of_numbers(
        self, signal: np.ndarray, own: np.ndarray, other: np.ndarray, rng: np.random.Generator
    ) -> list[Outcomes]:
        if not self.skew:
            return [Outcomes(signal, signal + 0.7 * noise, None, 0, None) for noise in (own, other)]
        truth = np.exp(signal / 2) * rng.lognormal(-(self.skew**2) / 2, self.skew, self.rows)
        return [Outcomes(truth, np.exp(signal / 2 + noise / 4), None, 0, None) for noise in (own, other)]


@cache
def _template(classes: int) -> Cases:
    y = np.arange(classes) if classes else np.array([0.5, 1.5])
    cases = Cases.from_xy(y[:, None], y, "classification" if classes else "regression")
    return replace(cases, positive=1 if classes == 2 else None)


WORLDS = {
    "small": World(120),
    "small, nearly perfect": World(200, apart=4.0),
    "small, four classes": World(200, classes=4),
    "small, numeric": World(120, classes=0),
    "large": World(20_000),
    "rare": World(100_000, prevalence=0.0006, apart=3.0),
    "rare, small": World(400, prevalence=0.04),
    "few disagreements": World(2_000, differing=0.02),
    "few disagreements, numeric": World(2_000, classes=0, differing=0.004),
    "skewed": World(400, classes=0, skew=0.7),
    "very skewed": World(2_000, classes=0, skew=1.2),
    "grouped": World(300, group_size=6),
    "grouped, numeric": World(300, classes=0, group_size=6),
    "grouped, larger": World(900, group_size=4),
    "timed": World(1_600, day_size=40),
    "timed, in spells": World(1_600, day_size=40, memory=0.6),
    "timed, numeric": World(1_600, classes=0, day_size=40),
    "weighted": World(400, weighted=True),
    "weighted, numeric": World(400, classes=0, weighted=True),
}
