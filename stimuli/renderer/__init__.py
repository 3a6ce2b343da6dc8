"""Drawing with OpenGL 2.1. No other package touches OpenGL."""
