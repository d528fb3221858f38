"""The spectral algorithm, and the distances between the subspaces of tasks."""
