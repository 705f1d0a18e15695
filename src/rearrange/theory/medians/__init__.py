"""Exact medians under operations that cut and join two adjacencies, by branch and bound."""
