"""Pictures, as the bytes of a file. They need the extra `plot`."""

from __future__ import annotations

import io
import math
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from exactwfa.errors import InputError, require_choice

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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


def plot(
    x_label: str, x: Sequence[float] | Sequence[str], panels: Sequence[Panel], suffix: str
) -> bytes:
    require_plotting(suffix)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    stream = io.BytesIO()
    with rc_context({"text.parse_math": True, "svg.hashsalt": "exactwfa"}):
        figure = Figure(figsize=(5.5 * len(panels), 5), layout="constrained")
        for place, panel in enumerate(panels, 1):
            _draw_panel(figure.add_subplot(1, len(panels), place, xlabel=x_label), x, panel)
        kind = suffix.lower().lstrip(".")
        undated = {"Date": None} if kind == "svg" else None
        figure.savefig(stream, format=kind, dpi=110, metadata=undated)
    return stream.getvalue()


def _draw_panel(axes: Axes, x: Sequence[float] | Sequence[str], panel: Panel) -> None:
    for name, values in panel.curves.items():
        line = "--" if name.startswith("bound") else ".-"
        axes.plot(x, values, line, label=name.replace("$", r"\$"))
    for name, level in panel.levels.items():
        axes.axhline(level, color="gray", linestyle=":", label=name)
    if panel.is_logarithmic and any(0 < y < math.inf for ys in panel.curves.values() for y in ys):
        axes.set_yscale("log", nonpositive="mask")
    axes.set_ylabel(panel.label)
    axes.legend(fontsize="x-small", loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2)
