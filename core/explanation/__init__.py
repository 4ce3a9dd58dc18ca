"""Explain a prediction: what contributed to it, how stable it is, and what would change it."""
