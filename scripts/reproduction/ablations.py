"""PULSE's two ablations: its partitioner, and the pipeline's depth."""

# The page is typeset with multiplication signs.
# ruff: noqa: RUF001

from reproduction.cases import UNKNOWN_SHAPE, marked
from reproduction.charts import comparison_chart
from reproduction.page import (
    HEADLINE,
    THROUGHPUT,
    TIE,
    Figure,
    Figures,
    Heading,
    Section,
    Table,
    assumptions,
    percent,
    span,
)
from reproduction.simulator import Result, Simulator, grouped, largest_fitting, rate, speed_up

# Throughput over block-wise folding: "up to 85.5% more" on SD 2, and the middle of "1 to 2%" on the transformers.
SD2_GAIN = 1.855
TRANSFORMER_GAIN = 1.015
# The pp with the highest throughput on 8 V100s. For the transformers it falls as pp grows.
SD2_BEST_DEPTH = 4
TRANSFORMER_BEST_DEPTH = 2
AHEAD, TIED, BEHIND = "the fastest", "a tie", "**not reached**"


def busiest_seconds(row: Result) -> float:
    return max(float(device["busy_seconds"]) for device in row["devices"])


def partitioner_figure(model: str, rows: list[Result]) -> Figure:
    # Without a size that fits, the smallest comes closest.
    ours, blockwise = largest_fitting(rows) or rows[:2]
    name = marked(f"{model}, microbatches of {ours['settings']['microbatch_size']}", ours, blockwise)
    if model.startswith("SD 2"):
        reason = f"{UNKNOWN_SHAPE} The published gain is also the largest of several runs."
        load = busiest_seconds(ours) / busiest_seconds(blockwise) - 1
        if speed_up(ours, blockwise) < 1 - TIE and load > 0:
            reason += (
                f" Here the partitioner loses: its busiest GPU computes {load:.0%} longer than under block-wise "
                "folding. It balances stages and not GPUs, and must keep both ends of each skip on one GPU."
            )
        return Figure(name, SD2_GAIN, speed_up(ours, blockwise), "×", THROUGHPUT, reason)
    reason = "The paper's partitioner may cut only between whole blocks, and this one also cuts inside them."
    return Figure(name, TRANSFORMER_GAIN, speed_up(ours, blockwise), "×", HEADLINE, reason)


def depth_verdict(model: str, by_depth: dict[str, Result | None]) -> list[str]:
    """The paper's best depth, its simulated lead over the best of the others, and the verdict."""
    published = f"pp {SD2_BEST_DEPTH if model.startswith('SD 2') else TRANSFORMER_BEST_DEPTH}"
    ours = by_depth[published]
    others = [row for depth, row in by_depth.items() if row and depth != published]
    if not ours or not others:
        return [published, "", AHEAD if ours else BEHIND]
    lead = speed_up(ours, max(others, key=rate)) - 1
    return [published, percent(lead), TIED if abs(lead) < TIE else AHEAD if lead > 0 else BEHIND]


def depth_cell(row: Result | None) -> str:
    return f"{rate(row):.1f} ({row['settings']['microbatch_size']})" if row else "does not fit"


def section(simulator: Simulator) -> Section:
    by_model = grouped(simulator.sweep("partitioner"), "model")
    gains = [partitioner_figure(model, rows) for model, rows in by_model.items()]
    depths = {
        model: {
            depth: next(iter(largest_fitting(sizes) or []), None) for depth, sizes in grouped(rows, "depth").items()
        }
        for model, rows in grouped(simulator.sweep("depth"), "model").items()
    }
    best = {model: depth_verdict(model, by_depth) for model, by_depth in depths.items()}
    verdicts = [cells[-1] for cells in best.values()]
    unets = [figure.simulated for figure in gains if figure.published == SD2_GAIN]
    transformers = [figure.simulated for figure in gains if figure.published == TRANSFORMER_GAIN]
    return Section(
        "PULSE's ablations",
        f"The partitioner is {span(unets, '×')} as fast as block-wise folding on three shapes of SD 2 (published: "
        f"up to {SD2_GAIN}×), and {span(transformers, '×')} on the transformers (1.01× to 1.02×). "
        f"Of {len(best)} models, the paper's best depth is the fastest for {verdicts.count(AHEAD)}, ties with another "
        f"within {TIE:.0%} for {verdicts.count(TIED)}, and is slower for {verdicts.count(BEHIND)}.",
        [
            Heading("The partitioner against block-wise folding"),
            "On 16 V100s, at the largest microbatch that fits both (`partitioner.yaml`). The transformers' published "
            "gain is the middle of the paper's 1% to 2%. That is less than the tolerance, so no gain at all also "
            "counts as reached.",
            comparison_chart("partitioner", "Throughput over block-wise folding", gains),
            Figures(gains),
            Heading("Throughput against depth"),
            "On 8 V100s, at the largest microbatch that fits (`depth.yaml`). In the paper throughput falls with pp for "
            "U-ViT and Hunyuan. For SD 2 1.7B it peaks at pp 4, where the microbatch can be 32 and not 16. The lead is "
            f"that of the paper's best depth over the fastest of the others. Under {TIE:.0%} either way is a tie, "
            "which neither confirms nor contradicts the paper.",
            Table(
                ["Samples/s (microbatch)", *next(iter(depths.values())), "The paper's best", "Its lead", "Verdict"],
                [[model, *map(depth_cell, by_depth.values()), *best[model]] for model, by_depth in depths.items()],
            ),
            *assumptions(
                "The shapes of SD 2 2.5B and 1.7B, and the sizes of the transformers in these two experiments.",
                "The route of a skip whose ends block-wise folding puts on two GPUs. It is relayed here.",
                "The depths tried, here 2, 4 and 8, and the microbatch at each, on which their order turns.",
            ),
        ],
    )
