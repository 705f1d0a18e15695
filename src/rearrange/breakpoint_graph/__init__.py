"""Mathematics that several plugins share. Plugins may import these modules."""
