"""A protocol's conditions as stills, clips and comparisons."""
