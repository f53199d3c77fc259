"""The larger parts of the pages."""
