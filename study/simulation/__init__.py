"""Sessions with a simulated person, clock and screen."""
