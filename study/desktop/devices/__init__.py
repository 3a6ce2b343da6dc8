"""Keys, mice, joysticks, sound, markers and the clock."""
