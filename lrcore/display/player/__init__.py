"""The player: scenes.py works out what it shows, and the scripts in static/ draw that."""
