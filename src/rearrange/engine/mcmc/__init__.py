"""Run Markov chains side by side, warm them up and judge them."""
