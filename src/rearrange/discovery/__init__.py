"""Find the installed plugins, and list what they offer."""
