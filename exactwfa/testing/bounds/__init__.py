"""Products of sequences of matrices in floating point, and proven bounds on their rounding.

docs/rounding.md states the assumptions and proves the bounds.
"""
