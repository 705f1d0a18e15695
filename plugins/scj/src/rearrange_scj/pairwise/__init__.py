"""The scenarios between two genomes."""
