"""Bytes into a matrix and a sheet. Private: `compendium.read_cohort` is the way in."""
