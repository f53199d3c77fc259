"""Values in, Plotly figure out.

Figures are plain dicts: `go.Figure` would spend longer checking them than training takes.
"""
