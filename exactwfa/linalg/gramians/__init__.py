"""Gramians and singular values: guessed in floating point, and then proven."""
