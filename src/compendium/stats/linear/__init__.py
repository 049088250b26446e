"""Least squares on a design: the fit, its robust errors, and tables of effects."""
