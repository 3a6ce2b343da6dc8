"""Beginning and writing a session, and freezing what it may run."""
