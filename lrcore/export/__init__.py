"""Taking a model away: as a file that loads again, as Python source, and as CSV."""
