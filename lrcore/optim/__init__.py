"""Optimizers. Each yields its iterates to the one loop in `train`, which decides when to stop."""
