"""Quantizing a whole automaton, and finding how many bits it needs."""
