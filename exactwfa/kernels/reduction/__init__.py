"""Trimming, minimization, equivalence and bases of words."""
