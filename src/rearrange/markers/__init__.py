"""From orthologous markers to synteny blocks."""
