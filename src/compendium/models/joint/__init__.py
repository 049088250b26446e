"""The joint clock: its fit, its posterior over ages, its intervals, and the estimator."""
