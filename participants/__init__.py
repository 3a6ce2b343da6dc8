"""Who took part and what they did."""
