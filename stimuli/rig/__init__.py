"""The physical rig, its mounts, and what the look-at cameras and their scenes share."""
