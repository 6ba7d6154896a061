"""Hybridiff's table. The published figures and the command are those of results/inference."""

import runpy

from reproduction.figures import HEADLINE, TIMES, Figure, Kind, tally, times
from reproduction.page import Page, figure_table
from reproduction.simulator import PROJECT, Simulator

CLAIM = "sdxl, Hybridiff"
AT_THE_CEILING = "The published figure needs nearly free links and two equal halves."
REASONS = {
    "single": "The GPU's speed is not calibrated on this paper, and text encoding and decoding are left out.",
    "cfg": "The published run loses more to the exchange at every step than PCIe's rate and latency explain.",
    "asyncdiff": "The authors' code broadcasts module by module once both GPUs are done; here sends start sooner.",
    "distrifusion": "With guidance on two GPUs it is the CFG split alone, yet the paper measures it well behind that.",
}
BYTES_REASONS = {
    "hybrid-cfg": "The authors' code sends the latent once more in each step, which explains only a part of this.",
    "distrifusion": "The published count is far more than the predictions, which are all that the CFG split sends.",
}


def page(simulator: Simulator) -> Page:
    inference = runpy.run_path(str(PROJECT / "results" / "inference" / "regenerate.py"))
    speed_ups, seconds, traffic = [], [], []
    for workload, table in inference["TABLES"].items():
        rows = [row for row in table if row.seconds]
        results = inference["infer"](simulator.program, workload, [row.strategy for row in rows])
        for row, result in zip(rows, results, strict=True):
            name, strategy = f"{workload}, {row.name}", result["strategy"]
            reason = REASONS.get(strategy, AT_THE_CEILING)
            if strategy == "single":
                seconds.append(Figure(name, row.seconds, result["latency_seconds"], "s", TIMES, reason))
                continue
            published = inference["HEADLINE"] if name == CLAIM else rows[0].seconds / row.seconds
            if split_steps := result["settings"]["split_steps"]:
                ceiling = inference["most_allowed"](split_steps)
                if published > ceiling:
                    reason = (
                        f"If a batch of two costs two passes, k = {split_steps} allows at most "
                        f"{times(ceiling)}, even on free links."
                    )
            tolerance = HEADLINE if row.name == "Hybridiff" else TIMES
            speed_ups.append(Figure(name, published, result["speedup"], "×", tolerance, reason))
            if row.gibibytes:
                kind = Kind.IDENTIFIED if row.identified else Kind.PREDICTED
                reason = BYTES_REASONS.get(strategy, "The warm-up is inferred.")
                traffic.append(
                    Figure(f"{name}, sent", row.gibibytes, result["bytes"] / 2**30, "GiB", HEADLINE, reason, kind)
                )
    predicted = [figure for figure in traffic if figure.kind is Kind.PREDICTED]
    identified = [figure for figure in traffic if figure.kind is Kind.IDENTIFIED]
    return Page(
        "hybridiff",
        "Hybridiff",
        f"{tally(speed_ups)} predicted speed-ups are reached, and of the byte counts {tally(predicted)} predicted "
        f"ones and {tally(identified)} that identified a setting.",
        [
            "One 1024 px image takes 50 steps on two RTX 3090s. Hybridiff and AsyncDiff cut SDXL as their authors' "
            "code does (`--split inner-outer`). [results/inference](../inference/README.md) has every row's seconds "
            "and assumptions, and works out what the method allows.",
            "## Predicted",
            "Hybridiff's published speed-up on SDXL is the one that the paper prints. The others are ratios of its "
            "seconds.",
            figure_table(speed_ups),
            "These are the seconds on one GPU, and the bytes sent for an image:",
            figure_table(seconds + predicted),
            "## Bytes that identified a setting",
            "The cut and the size of what crosses it come from the authors' code. These counts then gave the number of "
            "steps that send it: AsyncDiff's warm-up, and that Hybridiff's switch came from its curve and not its cap.",
            figure_table(identified),
        ],
        speed_ups + seconds + traffic,
    )
