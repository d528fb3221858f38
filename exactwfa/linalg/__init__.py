"""Exact linear algebra: weights, matrices, invariant subspaces and enclosures."""
