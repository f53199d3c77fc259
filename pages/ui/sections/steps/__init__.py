"""The parts of the Step by step page."""
