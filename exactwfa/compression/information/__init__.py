"""Distributions over words, their entropies, and the divergences between them."""
