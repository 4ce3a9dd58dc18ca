"""What the methods may ask of a model, whatever it is and wherever it was trained."""

from typing import Protocol

from ..arrays import AnyArray, Floats, Rows

Queries = Rows | Floats
"""Rows of the table or, with two dimensions, feature values in the form of `Cases.values`."""


class Predictor(Protocol):
    """A model that answers, in the coding of `Cases.y`."""

    def predict(self, queries: Queries) -> AnyArray: ...

    def class_scores(self, queries: Queries) -> Floats:
        """A column a class, summing to 1."""

    def ranks(self, queries: Queries) -> Floats | None:
        """A column a class: its own probabilities or decision values. None if it has neither."""

    @property
    def gives_probabilities(self) -> bool:
        """Whether those scores are probabilities."""
