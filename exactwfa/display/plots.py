"""Pictures, as the bytes of a file. They need the extra `plot`."""

from __future__ import annotations

import io
import math
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

from exactwfa.errors import InputError, require_choice


class Panel(NamedTuple):
    """Curves over one axis. A name that starts with "bound" is drawn dashed."""

    label: str
    curves: Mapping[str, Sequence[float]]
    levels: Mapping[str, float] = {}
    is_logarithmic: bool = True


def require_plotting(suffix: str) -> None:
    require_choice(suffix.lower().lstrip("."), ("png", "svg", "pdf"), "format of a plot")
    if find_spec("matplotlib") is None:
        raise InputError('plots need matplotlib: pip install ".[plot]" in the clone')


def plot(x_label: str, x: Sequence[Any], panels: Sequence[Panel], suffix: str) -> bytes:
    require_plotting(suffix)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    stream = io.BytesIO()
    with rc_context({"text.parse_math": True, "svg.hashsalt": "exactwfa"}):
        figure = Figure(figsize=(5.5 * len(panels), 5), layout="constrained")
        for axes, panel in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
        ):
            for name, values in panel.curves.items():
                shown = [
                    y if math.isfinite(y) and (y > 0 or not panel.is_logarithmic) else math.nan
                    for y in values
                ]
                axes.plot(
                    x,
                    shown,
                    "--" if name.startswith("bound") else ".-",
                    label=name.replace("$", r"\$"),
                )
            for name, level in panel.levels.items():
                axes.axhline(level, color="gray", linestyle=":", label=name)
            has_positive = any(0 < y < math.inf for values in panel.curves.values() for y in values)
            axes.set(
                xlabel=x_label,
                ylabel=panel.label,
                yscale="log" if panel.is_logarithmic and has_positive else "linear",
            )
            axes.legend(
                fontsize="x-small", loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2
            )
        kind = suffix.lower().lstrip(".")
        figure.savefig(
            stream, format=kind, dpi=110, metadata={"Date": None} if kind == "svg" else None
        )
    return stream.getvalue()
