"""What models, samplers and statistics implement, and what they are handed."""
