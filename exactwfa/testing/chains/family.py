"""What all families of chains share."""

from __future__ import annotations

from collections.abc import Mapping

from exactwfa.testing.verdict.expected import References

_ATTRIBUTES = (
    "value",
    "log_value",
    "states",
    "log_states",
    "marginals",
    "best_log_value",
    "output",
    "final_state",
    "gradient",
)


class Family:
    def __repr__(self) -> str:
        return f"<Chain with {', '.join(x for x in _ATTRIBUTES if hasattr(type(self), x))}>"


class Gradient(tuple[References, ...]):
    """A named tuple, with one part for each array that built a chain."""

    def __new__(cls, parts: Mapping[str, References]) -> Gradient:
        gradient = super().__new__(cls, parts.values())
        vars(gradient).update(parts)
        return gradient

    def __getattr__(self, name: str) -> References:
        raise AttributeError(f"this gradient has no {name}; it has {', '.join(self._fields)}")

    @property
    def _fields(self) -> tuple[str, ...]:
        return tuple(vars(self))

    def _asdict(self) -> dict[str, References]:
        return dict(vars(self))

    def __reduce__(self) -> tuple[object, ...]:
        return Gradient, (self._asdict(),)

    def __repr__(self) -> str:
        return f"Gradient({', '.join(f'{name}={part!r}' for name, part in vars(self).items())})"
