"""Draws the results as an SVG that reads on a light page and on a dark one."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .tables import Results, median_seconds, ndcg

# Each has a contrast of 3 or more with both white and near-black; the text's is above 4.
_INK = "#737d88"
_COLOURS = {"Relembra": "#2a78e4", "Relembra, no model": "#1b9e8f", "mem0": "#d9730d"}
_STYLE = {
    "svg.hashsalt": "search",
    "text.parse_math": False,
    "font.size": 10,
    "text.color": _INK,
    "ytick.color": _INK,
}
_BAND = 0.8


def draw(results: Results, file: Path) -> None:
    quality = {
        name: {s: 100 * ndcg(r.asked) for s, r in runs.items()} for name, runs in results.items()
    }
    times = {
        name: {s: 1000 * median_seconds(r) for s, r in runs.items()}
        for name, runs in results.items()
    }
    bars = sum(map(len, results.values()))
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(9, 1 + 0.19 * bars + 0.08 * len(results)), layout="constrained")
        left, right = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
        _panel(left, "Quality: nDCG@10, in percent", quality, "{:.0f}")
        _panel(right, "Median search, in ms", times, "{:.1f}")
        left.set_yticks(range(len(results)), [name.replace(", ", ",\n") for name in results])
        left.set_ylim(len(results) - 0.5, -0.5)
        handles = left.get_legend_handles_labels()
        figure.legend(*handles, loc="outside upper center", ncols=4, frameon=False)
        figure.savefig(file, format="svg", transparent=True, metadata={"Date": None})


def _panel(axes: Axes, title: str, values: Mapping[str, Mapping[str, float]], label: str) -> None:
    systems = list(next(iter(values.values())))
    height = _BAND / len(systems)
    for at, system in enumerate(systems):
        drawn = axes.barh(
            [row - _BAND / 2 + (at + 0.5) * height for row in range(len(values))],
            [by_system[system] for by_system in values.values()],
            height * 0.85,
            color=_COLOURS.get(system, _INK),
            label=system,
        )
        axes.bar_label(drawn, fmt=label, padding=3, fontsize=9)
    axes.set_title(title, loc="left", fontsize=11, fontweight="bold")
    axes.margins(x=0.12)
    axes.set_xticks([])
    axes.tick_params(length=0)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.spines["left"].set_color(_INK)
