"""Who counts and who holds which slot: exclusions, outcomes and the one tally."""
