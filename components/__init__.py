"""Everything that Dash, Plotly and Flask draw or serve."""
