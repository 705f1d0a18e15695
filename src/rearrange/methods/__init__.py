"""Methods that work for any model."""
