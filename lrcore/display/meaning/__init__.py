"""What a fitted model means, for the page, the report and notebooks."""
