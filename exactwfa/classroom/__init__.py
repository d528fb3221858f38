"""Worked explanations and exercises."""
