"""Meshes, textures and lights as plain arrays. Nothing here needs a display."""
