"""Weights, rational functions, float formats and enclosures."""
