"""The results of counting and sampling, as values."""
