"""Samples of words, and their empirical Hankel blocks."""
