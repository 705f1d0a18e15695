"""The report: one HTML file that works offline, and its figures."""
