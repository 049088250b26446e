"""The report on a study: checks on its samples, measures, tests, and a manuscript's parts."""
