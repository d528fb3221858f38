"""Linear time-invariant systems: exact orders, minimal realizations, and proven reductions."""

from exactwfa.systems.linear_system import LinearSystem, ReducedSystem
from exactwfa.systems.roots import Root

__all__ = ["LinearSystem", "ReducedSystem", "Root"]
