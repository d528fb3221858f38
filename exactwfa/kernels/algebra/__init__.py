"""Sums, products, quotients and renamings of automata."""
