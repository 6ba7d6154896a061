"""Runs a row of PULSE's throughput table at the compute speed that gives PULSE its published throughput."""

from dataclasses import dataclass

from reproduction.cases import Case
from reproduction.simulator import Result, Simulator, rate

MOST_STEPS = 6
CLOSE_ENOUGH = 0.003
FASTEST = 3.0  # Beyond this factor a GPU is no longer the one named.


@dataclass(frozen=True)
class Run:
    case: Case
    speed: float
    rows: dict[str, Result]


def calibrated_speed(simulator: Simulator, case: Case) -> float:
    """The factor on compute speed at which PULSE has its published throughput. No baseline is run."""
    target = 1 / case.published.rate("pulse")
    # The time per sample is nearly linear in the slowness, 1 / speed, so secants close in quickly.
    tried = [(0.0, 0.0), (1.0, 1 / rate(case.pulse))]
    for _ in range(MOST_STEPS):
        (before, time_before), (slowness, time) = tried[-2:]
        if abs(time / target - 1) <= CLOSE_ENOUGH or time == time_before:
            break
        slowness = round(max(1 / FASTEST, slowness + (target - time) * (slowness - before) / (time - time_before)), 4)
        platform = simulator.variant_of(str(case.keys["platform"]), 1 / slowness)
        (row,) = simulator.sweep("table", {**case.keys, "platform": platform, "strategies": "pulse"})
        tried.append((slowness, 1 / rate(row)))
    return 1 / min(tried[1:], key=lambda point: abs(point[1] - target))[0]


def calibrated_run(simulator: Simulator, case: Case) -> Run:
    speed = calibrated_speed(simulator, case)
    platform = simulator.variant_of(str(case.keys["platform"]), speed)
    rows = simulator.sweep("table", {**case.keys, "platform": platform})
    return Run(case, speed, {row["strategy"]: row for row in rows})
