"""A table as methylation: which cells hold it, on what scale, and which are gaps."""
