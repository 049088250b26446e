"""Checks on samples: a module for each question, and each returns a `Check`."""
