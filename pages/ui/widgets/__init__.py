"""The small pieces that sections are built from."""
