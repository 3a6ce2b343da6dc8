"""The built-in scenes: one module for each kind, named after it."""
