"""The spectral algorithm, and the estimators that choose its settings."""
