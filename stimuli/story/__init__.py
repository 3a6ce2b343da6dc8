"""Stories that play on a set, and the assistance that helps a viewer to see them."""
