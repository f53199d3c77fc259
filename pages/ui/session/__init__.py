"""What belongs to one visitor: their experiment, their view of it, and the link that holds both."""
