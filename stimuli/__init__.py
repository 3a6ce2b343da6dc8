"""Cameras, scenes and their drawing."""
