"""Test hypotheses on how genomes break, against simulated data that gets the same analysis."""
