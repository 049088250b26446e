"""Checks on samples: a module for each question, and each returns a `Check`.

`screen.screen` runs them in turn, so a new check is called from there.
"""
