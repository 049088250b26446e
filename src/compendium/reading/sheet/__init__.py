"""A table as facts about the samples, and its join to the matrix."""
