"""Labelings of a tree, with and without scenarios."""
