"""Choose a method and run it: seeds, burn-in, thinning, workers and diagnostics."""
