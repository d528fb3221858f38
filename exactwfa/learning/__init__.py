"""Spectral and multitask spectral learning."""

from exactwfa.learning.synthetic import related_tasks

__all__ = ["related_tasks"]
