"""The ``stats`` command: its options, its input table and its output."""
