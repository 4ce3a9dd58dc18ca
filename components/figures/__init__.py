"""Plotly figures: one function for each kind of result."""
