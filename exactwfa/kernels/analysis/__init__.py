"""Sums over all words, distributions, parameters and expressions."""
