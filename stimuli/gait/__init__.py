"""The gait model: a body, the steps it takes, and how they move the head."""
