"""The built-in tables, and the preparation of any table for training."""
