"""Run samplers side by side on one input: how fast each is, and whether they agree."""
