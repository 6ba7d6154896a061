"""What the page is made of. Text is plain, but for `code` and [links](target)."""

# The page is typeset with multiplication signs.
# ruff: noqa: RUF001

from dataclasses import dataclass

# The relative difference up to which a figure counts as reached.
SHAPES = 0.01
HEADLINE = 0.05
TIMES = 0.10
THROUGHPUT = 0.20
# Simulated throughputs closer than this are not ranked.
TIE = 0.03


@dataclass(frozen=True)
class Figure:
    """A published figure beside the simulated one. `reason` shows only if it is not reached."""

    name: str
    published: float
    simulated: float
    unit: str
    tolerance: float
    reason: str = ""
    calibrated: bool = False

    @property
    def difference(self) -> float:
        return self.simulated / self.published - 1

    @property
    def reached(self) -> bool:
        return abs(self.difference) <= self.tolerance

    @property
    def verdict(self) -> str:
        if not self.reached:
            return "not reached"
        if self.calibrated:
            return "calibrated"
        return f"within {self.tolerance:.0%}"


@dataclass(frozen=True)
class Figures:
    rows: list[Figure]


@dataclass(frozen=True)
class Table:
    """The first column names the row, and the others hold figures."""

    head: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    svg: str


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: list[str]


Block = str | Heading | Bullets | Figures | Table | Chart


@dataclass(frozen=True)
class Section:
    """`summary` is its line at the top of the page."""

    title: str
    summary: str
    blocks: list[Block]

    @property
    def figures(self) -> list[Figure]:
        return [figure for block in self.blocks if isinstance(block, Figures) for figure in block.rows]


def assumptions(*items: str) -> list[Block]:
    return [Heading("What the paper leaves open"), Bullets(list(items))]


def tally(figures: list[Figure]) -> str:
    return f"{sum(figure.reached for figure in figures)} of {len(figures)}"


def some_of(count: int, total: int) -> str:
    return f"all {total}" if count == total else f"{count} of {total}"


def quantity(value: float, unit: str) -> str:
    digits = {"%": 1, "ms": 1, "samples/s": 1, "GiB": 3}.get(unit, 2)
    return f"{value:.{digits}f}{unit if unit in '%×' else ' ' + unit}"


def percent(difference: float) -> str:
    """With its sign. Adding 0 turns -0.0 into 0.0."""
    return f"{round(difference, 3) + 0:+.1%}"


def span(values: list[float], unit: str) -> str:
    low, high = quantity(min(values), unit), quantity(max(values), unit)
    return low if low == high else f"{low} to {high}"
