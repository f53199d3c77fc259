"""Tables: built in, generated or read from a file, and their preparation for training."""
