"""One participant's session: the loop, its screens and its motion."""
