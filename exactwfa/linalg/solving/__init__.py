"""Linear systems and geometric sums: solved exactly, or enclosed."""
