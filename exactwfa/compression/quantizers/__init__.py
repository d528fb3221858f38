"""Quantizers, which round one probability to a bin, and their bounds."""
