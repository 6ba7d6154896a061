"""A published figure beside the simulated one, and how numbers are written."""

from dataclasses import dataclass
from enum import Enum

# The relative difference up to which a figure counts as reached.
SHAPES = 0.01
HEADLINE = 0.05
TIMES = 0.10
THROUGHPUT = 0.20
# Simulated throughputs closer than this are not ranked.
TIE = 0.03


class Kind(Enum):
    """What agreement with a published figure is worth."""

    IDENTIFIED = "identified"  # It was used to identify a setting, so it is no test.
    PREDICTED = "predicted"
    CALIBRATED = "calibrated"  # It follows a fit of the GPU's speed to the same row.


@dataclass(frozen=True)
class Figure:
    """`reason` shows only if the figure is not reached. `fitted` marks the one that a calibration aimed at."""

    name: str
    published: float
    simulated: float
    unit: str
    tolerance: float
    reason: str = "No reason is known."
    kind: Kind = Kind.PREDICTED
    fitted: bool = False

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
        return "calibrated" if self.fitted else f"within {self.tolerance:.0%}"

    @property
    def published_text(self) -> str:
        return quantity(self.published, self.unit)

    @property
    def simulated_text(self) -> str:
        return quantity(self.simulated, self.unit)


def tally(figures: list[Figure]) -> str:
    return f"{sum(figure.reached for figure in figures)} of {len(figures)}"


def quantity(value: float, unit: str) -> str:
    digits = {"%": 1, "samples/s": 1, "GiB": 3}.get(unit, 2)
    return f"{value:.{digits}f}{unit if unit in '%×' else ' ' + unit}"


def times(ratio: float) -> str:
    return quantity(ratio, "×")


def percent(difference: float) -> str:
    """With its sign. Adding 0 turns -0.0 into 0.0."""
    return f"{round(difference, 3) + 0:+.1%}"


def span(values: list[float], unit: str) -> str:
    low, high = quantity(min(values), unit), quantity(max(values), unit)
    return low if low == high else f"{low} to {high}"
