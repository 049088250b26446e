"""From a sample sheet to the one design matrix that every test uses."""
