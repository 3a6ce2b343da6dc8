"""The built-in analyses: one module for each kind, named after it."""
