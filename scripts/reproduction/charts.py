"""Charts as plain SVG, which a Git host shows inside Markdown."""

# The page is typeset with multiplication signs.
# ruff: noqa: RUF001

import math
from html import escape

from reproduction.page import Chart, Figure, quantity

WIDTH = 820
INK, SOFT, RULE = "#1b2433", "#5d6879", "#e2e6ec"
PUBLISHED = "#a9b2c1"
COLOURS = ["#2f6fd0", "#e58a1f", "#2a9d78", "#9459c9"]


def text(x: float, y: float, content: str, anchor: str = "start", colour: str = SOFT) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{escape(content)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def line(points: list[tuple[float, float]], colour: str, style: str = "") -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" {style}/>'


def framed(name: str, title: str, height: float, shapes: list[str]) -> Chart:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height:.0f}" role="img" '
        'font-family="system-ui, sans-serif" font-size="12">',
        box(0, 0, WIDTH, height, "#fff"),
        f'<text x="12" y="22" font-size="14" font-weight="600" fill="{INK}">{escape(title)}</text>',
        *shapes,
        "</svg>\n",
    ]
    return Chart(name, title, "\n".join(parts))


def bar_chart(name: str, title: str, series: dict[str, str], groups: dict[str, list[float]], unit: str) -> Chart:
    """Per group, a bar for each of `series`, which maps names to colours."""
    left, right, thickness = 330, WIDTH - 90, 12
    shapes = []
    for index, (label, colour) in enumerate(series.items()):
        shapes += [box(left + 230 * index, 35, 10, 10, colour), text(left + 230 * index + 15, 44, label)]
    scale = (right - left) / max(max(values) for values in groups.values())
    y = 56
    for label, values in groups.items():
        shapes.append(text(left - 8, y + thickness * len(values) / 2 + 4, label, "end", INK))
        for value, colour in zip(values, series.values(), strict=True):
            shapes.append(box(left, y, value * scale, thickness - 1, colour))
            shapes.append(text(left + value * scale + 5, y + 10, quantity(value, unit)))
            y += thickness
        y += 9
    return framed(name, title, y + 4, shapes)


def comparison_chart(name: str, title: str, figures: list[Figure]) -> Chart:
    """The figures share one unit."""
    groups = {figure.name: [figure.published, figure.simulated] for figure in figures}
    return bar_chart(name, title, {"published": PUBLISHED, "simulated": COLOURS[0]}, groups, figures[0].unit)


def rate_chart(name: str, title: str, rates: list[float], curves: dict[str, list[float]], mark: float) -> Chart:
    """Speed-ups against rates in GB/s, both on logarithmic axes, with a dashed line at the speed-up `mark`."""
    left, right, top, bottom = 50, WIDTH - 30, 80, 340
    values = [mark, *(value for curve in curves.values() for value in curve)]
    low, high = math.floor(math.log2(min(values))), math.ceil(math.log2(max(values)))

    def x_of(rate: float) -> float:
        return left + (right - left) * math.log(rate / rates[0]) / math.log(rates[-1] / rates[0])

    def y_of(value: float) -> float:
        return bottom - (bottom - top) * (math.log2(value) - low) / (high - low)

    shapes = [text(x_of(rate), bottom + 18, f"{rate:g}", "middle") for rate in rates]
    shapes.append(text((left + right) / 2, bottom + 36, "GB/s of each node's link", "middle"))
    for tick in (2.0**power for power in range(low, high + 1)):
        shapes.append(line([(left, y_of(tick)), (right, y_of(tick))], RULE))
        shapes.append(text(left - 8, y_of(tick) + 4, f"{tick:g}×", "end"))
    shapes.append(line([(left, y_of(mark)), (right, y_of(mark))], INK, 'stroke-dasharray="4 3"'))
    shapes.append(text(right, y_of(mark) - 5, f"published: {mark}×", "end", INK))
    for index, ((label, curve), colour) in enumerate(zip(curves.items(), COLOURS, strict=False)):
        x, y = left + 380 * (index % 2), 35 + 17 * (index // 2)
        points = [(x_of(rate), y_of(value)) for rate, value in zip(rates, curve, strict=True)]
        shapes += [box(x, y, 10, 10, colour), text(x + 15, y + 9, label), line(points, colour, 'stroke-width="2"')]
    return framed(name, title, bottom + 46, shapes)
