"""A function for each command. The command line is a thin layer on them."""
