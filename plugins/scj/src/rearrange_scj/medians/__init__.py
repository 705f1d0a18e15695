"""What is particular to medians. The methods for trees serve them too."""
