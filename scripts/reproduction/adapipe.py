"""AdaPipe (Sun et al., ASPLOS 2024), with the figures and settings of the authors' artifact."""

from reproduction.figures import HEADLINE, TIMES, Figure, span, times
from reproduction.page import Page, bullets, figure_table, table
from reproduction.simulator import Result, Simulator, grouped, marked, speed_up

BEST_SPEED_UP = 1.32
KNAPSACK_SECONDS = 40.4
BOTH_SECONDS = 39.1
BEST, GIVEN_RUN = "The best speed-up on NVIDIA GPUs", "8 PCIe A100s, with its partition"


def run_cell(row: Result) -> str:
    peak = f"{row['peak_memory_bytes'] / 2**30:.1f} GiB"
    return marked(f"{row['iteration_seconds']:.1f} s, {peak}", row)


def given_run_figures(simulator: Simulator) -> list[Figure]:
    platform = simulator.generate("--gpu=a100-pcie-40gb")
    knapsack, both = simulator.sweep("adapipe-run", {"platform": platform})
    waiting = both["exposed_communication_seconds"] / both["iteration_seconds"]
    reason = f"The node's PCIe wiring is not given, and the simulated GPUs wait for links {waiting:.0%} of the time."
    gain = KNAPSACK_SECONDS / BOTH_SECONDS
    return [
        Figure(
            "8 PCIe A100s, recomputation alone", KNAPSACK_SECONDS, knapsack["iteration_seconds"], "s", TIMES, reason
        ),
        Figure(GIVEN_RUN, BOTH_SECONDS, both["iteration_seconds"], "s", TIMES, reason),
        Figure("8 PCIe A100s, the partition's gain", gain, speed_up(both, knapsack), "×", HEADLINE, reason),
    ]


def page(simulator: Simulator) -> Page:
    pairs = {
        f"{model}, {sequence}": pair
        for model, rows in grouped(simulator.sweep("adapipe"), "model").items()
        for sequence, pair in grouped(rows, "sequence").items()
    }
    speed_ups = {name: speed_up(*pair) for name, pair in pairs.items()}
    reason = (
        "The gain is the recomputation avoided, so it turns on the forward's share of the time on the authors' GPUs."
    )
    figures = [
        Figure(BEST, BEST_SPEED_UP, max(speed_ups.values()), "×", HEADLINE, reason),
        *given_run_figures(simulator),
    ]
    return Page(
        "adapipe",
        "AdaPipe",
        f"It runs {span(list(speed_ups.values()), '×')} as fast as 1F1B with full recomputation.",
        [
            "GPT-3 175B runs on 64 A100s and Llama 2 70B on 32, at pp 8 and within 70 GiB (`adapipe.yaml`). Of these "
            "runs, only the best published speed-up is at hand. The one run that the authors give in full is a GPT of "
            "24 layers on 8 PCIe A100s (`adapipe-run.yaml`). All figures are predictions.",
            figure_table(figures),
            "The published gain of the partition is less than the tolerance, so no gain at all would also count as "
            "reached.",
            table(
                ["Iteration, peak memory", "AdaPipe", "1F1B, full recomputation", "Speed-up"],
                [[name, *map(run_cell, pair), times(speed_ups[name])] for name, pair in pairs.items()],
            ),
            "## What is assumed",
            bullets(
                "The large runs have the network of the `a100-8x8` preset.",
                "The small node has PCIe 4 on two sockets, without NVLink bridges.",
                "The kernels are as fast as those of the `megatron` software stack.",
                "The vocabularies are the presets'.",
            ),
        ],
        figures,
    )
