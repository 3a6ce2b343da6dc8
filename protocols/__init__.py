"""The protocol format, its loader, the schedule and the shipped studies."""
