"""The Case page: one prediction, its reasons, how firm it is, and what would change it."""
