"""Bar charts as SVG, which a Git host shows inside Markdown."""

import io
from dataclasses import dataclass

import matplotlib
from matplotlib.figure import Figure

from reproduction.figures import quantity

PUBLISHED, SIMULATED = "#a9b2c1", "#2f6fd0"


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    published: bool = False


@dataclass(frozen=True)
class Panel:
    """`mark` is a value at which to draw a dashed line."""

    title: str
    axis: str
    unit: str
    bars: list[Bar]
    mark: float | None = None


def bar_chart(panels: list[Panel]) -> str:
    """The panels stand side by side. Published figures are grey, which their labels should say too."""
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "bubblesim", "font.size": 9}):
        figure = Figure(figsize=(9, 2.7), layout="constrained")
        for index, panel in enumerate(panels):
            axes = figure.add_subplot(1, len(panels), index + 1)
            values = [bar.value for bar in panel.bars]
            colours = [PUBLISHED if bar.published else SIMULATED for bar in panel.bars]
            bars = axes.barh(range(len(values)), values, color=colours, tick_label=[bar.label for bar in panel.bars])
            labels = [quantity(value, panel.unit) for value in values]
            axes.bar_label(bars, labels, padding=3, bbox={"color": "white", "pad": 0.5})
            if panel.mark is not None:
                axes.axvline(panel.mark, color="#1b2433", linewidth=0.8, linestyle="--", zorder=0)
            axes.set_title(panel.title, loc="left", fontweight="bold")
            axes.set(xlabel=panel.axis, xlim=(0, 1.2 * max(values)))
            axes.invert_yaxis()
            axes.spines[["top", "right"]].set_visible(False)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()
