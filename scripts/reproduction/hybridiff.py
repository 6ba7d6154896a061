"""Hybridiff's table. The published figures and the command are those of results/inference."""

# The page is typeset with multiplication signs.
# ruff: noqa: RUF001

import runpy

from reproduction.charts import comparison_chart
from reproduction.page import HEADLINE, TIMES, Figure, Figures, Heading, Section, assumptions, quantity, tally
from reproduction.simulator import PROJECT, Simulator

SPEED_REASONS = {
    "single": "The GPU's speed is not calibrated on this paper, and text encoding and decoding are left out.",
    "cfg": "The published run loses more to the exchange at every step than PCIe's rate and latency explain.",
    "hybrid-cfg": "The simulator halves the model at other layers than the authors' code, and other tensors cross.",
    "asyncdiff": "The warm-up is inferred, and the authors' cut of the model is not the simulator's.",
    "distrifusion": "With guidance on two GPUs it is the CFG split alone, yet the paper measures it well behind that.",
}
BEYOND_THE_METHOD = "The paper gains more than the method allows, even on free links, if a batch of two is two passes."
CLAIM_ROW = "sdxl, hybrid-cfg"
BYTES_REASON = "The paper's code cuts or splits the model in another way, and other tensors cross."


def section(simulator: Simulator) -> Section:
    inference = runpy.run_path(str(PROJECT / "results" / "inference" / "regenerate.py"))
    most_allowed = inference["most_allowed"]
    speed_ups, times, traffic = [], [], []
    for workload, table in inference["TABLES"].items():
        rows = [row for row in table if row.seconds]
        results = inference["infer"](simulator.program, workload, [row.strategy for row in rows])
        for row, result in zip(rows, results, strict=True):
            name, reason = f"{workload}, {row.strategy}", SPEED_REASONS[result["strategy"]]
            if row.strategy == "single":
                times.append(Figure(name, row.seconds, result["latency_seconds"], "s", TIMES, reason))
                continue
            tolerance = HEADLINE if row.strategy == "hybrid-cfg" else TIMES
            published = inference["HEADLINE"] if name == CLAIM_ROW else rows[0].seconds / row.seconds
            if result["strategy"] == "hybrid-cfg" and published > most_allowed(result["settings"]["split_steps"]):
                reason = BEYOND_THE_METHOD
            speed_ups.append(Figure(name, published, result["speedup"], "×", tolerance, reason))
            if row.gibibytes:
                traffic.append(Figure(name, row.gibibytes, result["bytes"] / 2**30, "GiB", TIMES, BYTES_REASON))
    claim = next(figure for figure in speed_ups if figure.name == CLAIM_ROW)
    return Section(
        "Hybridiff",
        f"SDXL on two RTX 3090s runs {quantity(claim.simulated, '×')} as fast as on one; the published "
        f"{inference['HEADLINE']}× is {claim.verdict}. {tally(speed_ups)} speed-ups are reached.",
        [
            "One 1024 px image in 50 steps on two RTX 3090s. [results/inference](../inference/README.md) has every "
            "row's seconds, and works out what the method allows. The published speed-up of `hybrid-cfg` on SDXL is "
            "the one that the paper prints. The others are ratios of its seconds.",
            comparison_chart("hybridiff", "Speed-up over one GPU", speed_ups),
            Figures(speed_ups),
            Heading("Seconds on one GPU, and bytes sent"),
            "AsyncDiff's warm-ups are inferred from the published bytes, so where its bytes agree, that is no test.",
            Figures(times + traffic),
            *assumptions("They are listed with [the full table](../inference/README.md#assumptions)."),
        ],
    )
