"""What a run means: its curves and metrics, what went wrong, and what its coefficients say."""
