"""Participants in browsers: their slots, their presence and their pay."""
