"""Linear time-invariant systems: exact orders, minimal realizations, and proven reductions."""

from exactwfa.systems.linear_system import LinearSystem, ReducedSystem

__all__ = ["LinearSystem", "ReducedSystem"]
