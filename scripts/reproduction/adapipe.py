"""AdaPipe (Sun et al., ASPLOS 2024), with the figures and settings of the authors' artifact."""

# The page is typeset with multiplication signs.
# ruff: noqa: RUF001

from reproduction.cases import marked
from reproduction.charts import COLOURS, bar_chart
from reproduction.page import HEADLINE, TIMES, Figure, Figures, Section, Table, assumptions, quantity, span
from reproduction.simulator import Result, Simulator, grouped, speed_up

BEST_SPEED_UP = 1.32
KNAPSACK_SECONDS = 40.4
BOTH_SECONDS = 39.1


def run_cell(row: Result) -> str:
    peak = f"{row['peak_memory_bytes'] / 2**30:.1f} GiB"
    return marked(f"{row['iteration_seconds']:.1f} s, {peak}", row)


def given_run_figures(simulator: Simulator) -> list[Figure]:
    platform = simulator.generate("--gpu=a100-pcie-40gb")
    knapsack, both = simulator.sweep("adapipe-run", {"platform": platform})
    waiting = both["exposed_communication_seconds"] / both["iteration_seconds"]
    reason = f"The node's PCIe wiring is not given, and the simulated GPUs wait for links {waiting:.0%} of the time."
    return [
        Figure(
            "8 PCIe A100s, recomputation alone", KNAPSACK_SECONDS, knapsack["iteration_seconds"], "s", TIMES, reason
        ),
        Figure("8 PCIe A100s, with its partition", BOTH_SECONDS, both["iteration_seconds"], "s", TIMES, reason),
        Figure(
            "8 PCIe A100s, the partition's gain",
            KNAPSACK_SECONDS / BOTH_SECONDS,
            speed_up(both, knapsack),
            "×",
            HEADLINE,
            reason,
        ),
    ]


def section(simulator: Simulator) -> Section:
    pairs = {
        f"{model}, {sequence}": pair
        for model, rows in grouped(simulator.sweep("adapipe"), "model").items()
        for sequence, pair in grouped(rows, "sequence").items()
    }
    speed_ups = {name: speed_up(*pair) for name, pair in pairs.items()}
    reason = (
        "The gain is the recomputation avoided, so it turns on the forward's share of the time on the authors' GPUs."
    )
    best = Figure("The best speed-up on NVIDIA GPUs", BEST_SPEED_UP, max(speed_ups.values()), "×", HEADLINE, reason)
    given = given_run_figures(simulator)
    groups = {name: [value] for name, value in speed_ups.items()}
    return Section(
        "AdaPipe",
        f"It runs {span(list(speed_ups.values()), '×')} as fast as 1F1B with full recomputation (published: up to "
        f"{BEST_SPEED_UP}×). Its one fully given run takes {quantity(given[1].simulated, 's')} (published: "
        f"{BOTH_SECONDS} s; {given[1].verdict}).",
        [
            "GPT-3 175B on 64 A100s and Llama 2 70B on 32, at pp 8, within 70 GiB (`adapipe.yaml`), and a GPT of 24 "
            "layers on 8 PCIe A100s (`adapipe-run.yaml`). Of the first two, only the best speed-up is at hand.",
            bar_chart("adapipe", "AdaPipe over 1F1B with full recomputation", {"simulated": COLOURS[0]}, groups, "×"),
            Table(
                ["Iteration, peak memory", "AdaPipe", "1F1B, full recomputation", "Speed-up"],
                [[name, *map(run_cell, pair), quantity(speed_ups[name], "×")] for name, pair in pairs.items()],
            ),
            "The published gain of the partition is less than the tolerance, so no gain at all would also count as "
            "reached.",
            Figures([best, *given]),
            *assumptions(
                "The network of the large runs, here the `a100-8x8` preset.",
                "The small node's wiring, here PCIe 4 on two sockets without NVLink bridges.",
                "The kernels' speed, here that of the `megatron` software stack.",
                "The vocabulary, here the presets'.",
            ),
        ],
    )
