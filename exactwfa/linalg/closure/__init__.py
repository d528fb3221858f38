"""The smallest subspace that holds some rows and is invariant under some matrices."""
