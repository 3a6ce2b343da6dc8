"""Tasks, the session loop, the station and the command line."""
