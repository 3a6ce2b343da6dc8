"""The real window: opening it, drawing in it and reading its events."""
