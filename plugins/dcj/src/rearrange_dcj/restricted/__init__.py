"""The model `restricted-dcj` and its samplers."""
