"""References for sequence code, in which each position has a matrix of its own."""
