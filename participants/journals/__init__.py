"""Events, and the files that hold them and their frames."""
