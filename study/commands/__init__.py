"""The commands. Each module has ``register(app)`` and imports its work only when run."""
