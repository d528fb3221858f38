"""The estimators, which choose the settings of the spectral algorithm on held-out words."""
