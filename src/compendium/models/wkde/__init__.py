"""The weighted kernel-density clock: its maps, the search for its weights, and the estimator."""
