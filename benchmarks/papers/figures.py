"""Error curves for docs/figures: the median over the seeds, in a band from quartile to quartile."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from benchmarks.papers.page import DOCS
from benchmarks.papers.runs import Run, stacked

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7"]
POINTS = 300
PALETTE = 256
SECONDS, ITERATIONS, EVALUATIONS = "CPU seconds", "Iterations", "Evaluations of E"


class Line(NamedTuple):
    label: str
    runs: Sequence[Run]
    colour: int
    dashed: bool = False
    width: float = 1.5
    evaluations: float = 1
    """Per iteration."""


class Panel(NamedTuple):
    title: str
    axis: str
    lines: Sequence[Line]
    floor: float | None = None


def draw(name: str, panels: Sequence[Panel], columns: int = 3, legend_columns: int = 4) -> None:
    rows = len(panels) // columns
    figure = Figure(figsize=(10.5, 0.7 + 2.9 * rows), dpi=110, layout="constrained")
    legend: dict[str, Artist] = {}
    for axes, panel in zip(figure.subplots(rows, columns).flat, panels, strict=True):
        for line in panel.lines:
            _plot(axes, line, panel.axis)
        axes.set(xscale="log", yscale="log", xlabel=panel.axis, ylim=(panel.floor, 2))
        axes.set_title(panel.title, fontsize=11)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        if axes.get_subplotspec().is_first_col():
            axes.set_ylabel("Lowest training E so far")
        legend |= {str(drawn.get_label()): drawn for drawn in axes.lines}
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=legend_columns, frameon=False)
    figure.savefig(image := io.BytesIO(), format="png")
    (folder := DOCS / "figures").mkdir(exist_ok=True)
    small = Image.open(image).convert("RGB").quantize(PALETTE, Image.Quantize.MAXCOVERAGE)
    small.save(folder / f"{name}.png", optimize=True)


def _plot(axes: Axes, line: Line, axis: str) -> None:
    places = [
        each.seconds
        if axis == SECONDS
        else np.arange(len(each.errors)) * (line.evaluations if axis == EVALUATIONS else 1)
        for each in line.runs
    ]
    first = np.median([x[1] for x in places if len(x) > 1])
    grid = np.geomspace(first, np.median([x[-1] for x in places]), POINTS)
    curves = [np.interp(grid, x, y[: len(x)]) for x, y in zip(places, stacked(line.runs), strict=True)]
    low, high = np.quantile(curves, [0.25, 0.75], axis=0, method="nearest")
    colour = COLOURS[line.colour]
    axes.fill_between(grid, low, high, color=colour, alpha=0.12, linewidth=0)
    style = "--" if line.dashed else "-"
    axes.plot(grid, np.median(curves, axis=0), style, color=colour, linewidth=line.width, label=line.label)
