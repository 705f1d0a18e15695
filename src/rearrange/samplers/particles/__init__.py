"""Sequential Monte Carlo for scenarios: a model grows populations, and this does the rest."""
