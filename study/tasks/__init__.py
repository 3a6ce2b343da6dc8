"""The built-in tasks: one module for each kind, named after it."""
