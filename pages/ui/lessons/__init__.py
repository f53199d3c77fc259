"""The lessons. Each is data: a preset, some text and a check."""
