"""Runs a row of PULSE's throughput table at the compute speed that gives PULSE its published throughput."""

from reproduction.cases import PLATFORMS, Case
from reproduction.simulator import Simulator, rate

MOST_STEPS = 6
CLOSE_ENOUGH = 0.003
FASTEST = 3.0  # Beyond this factor a GPU is no longer the one named.


def calibrated_speed(simulator: Simulator, case: Case) -> float:
    """The factor on compute speed at which PULSE has its published throughput. No baseline is run."""
    target = 1 / case.row.rate("pulse")
    # The time per sample is nearly linear in the slowness, 1 / speed, so secants close in quickly.
    tried = [(0.0, 0.0), (1.0, 1 / rate(case.results["pulse"]))]
    for _ in range(MOST_STEPS):
        (before, time_before), (slowness, time) = tried[-2:]
        if abs(time / target - 1) <= CLOSE_ENOUGH or time == time_before:
            break
        slowness = round(max(1 / FASTEST, slowness + (target - time) * (slowness - before) / (time - time_before)), 4)
        platform = simulator.variant_of(PLATFORMS[case.row.cluster], 1 / slowness)
        keys = {**case.row.keys, "platform": platform, "strategies": case.results["pulse"]["label"]}
        (result,) = simulator.sweep("table", keys)
        tried.append((slowness, 1 / rate(result)))
    return 1 / min(tried[1:], key=lambda point: abs(point[1] - target))[0]
