"""The built-in cameras: one module for each kind, named after it."""
