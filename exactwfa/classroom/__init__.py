"""Worked explanations, exercises and sheets."""
