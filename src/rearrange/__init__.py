"""Count and uniformly sample most parsimonious genome rearrangement histories."""
