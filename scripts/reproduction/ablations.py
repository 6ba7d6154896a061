"""PULSE's two ablations: its partitioner, and the pipeline's depth. Nothing is calibrated."""

from reproduction.figures import HEADLINE, TIE, Figure, Kind, percent, tally, times
from reproduction.page import Page, figure_table, table
from reproduction.simulator import Result, Simulator, grouped, largest_fitting, marked, rate, speed_up

# By case of partitioner.yaml, the published throughput over block-wise folding. The transformers' is the middle of
# "1 to 2%" more.
GAINS = {
    "SD 2, pp 2": (1.11, Kind.IDENTIFIED),
    "SD 2 1.7B, pp 2": (1.24, Kind.IDENTIFIED),
    "SD 2 2.5B, pp 4": (1.855, Kind.IDENTIFIED),
    "U-ViT 2.7B, pp 4": (1.015, Kind.PREDICTED),
    "Hunyuan 3B, pp 8": (1.015, Kind.PREDICTED),
}
SD2 = "SD 2 1.7B"
# The depth with the highest published throughput on 8 V100s.
BEST_DEPTHS = {SD2: "pp 4", "U-ViT 2.7B": "pp 2", "Hunyuan 1.5B": "pp 2"}
# The paper's microbatches for SD 2. It gives none for pp 8, which keeps that of pp 4 here.
SD2_SIZES = {"pp 2": 16, "pp 4": 32, "pp 8": 32}
AHEAD, TIED, BEHIND = "the fastest", "a tie", "**not reached**"


def depth_row(name: str, published: str, by_depth: dict[str, Result | None]) -> list[str]:
    """It ends with the paper's best depth, that depth's simulated lead over the best other one, and the verdict."""
    cells = [
        marked(f"{rate(result):.1f} ({result['settings']['microbatch_size']})", result) if result else "does not fit"
        for result in by_depth.values()
    ]
    ours = by_depth[published]
    others = [result for depth, result in by_depth.items() if result and depth != published]
    if not ours or not others:
        return [name, *cells, published, "", AHEAD if ours else BEHIND]
    lead = speed_up(ours, max(others, key=rate)) - 1
    return [name, *cells, published, percent(lead), TIED if abs(lead) < TIE else AHEAD if lead > 0 else BEHIND]


def depth_rows(simulator: Simulator) -> list[list[str]]:
    by_model = {
        model: grouped(results, "depth") for model, results in grouped(simulator.sweep("depth"), "model").items()
    }
    rows = [
        depth_row(model, BEST_DEPTHS[model], {depth: largest_fitting(sizes) for depth, sizes in by_depth.items()})
        for model, by_depth in by_model.items()
    ]
    as_published: dict[str, Result | None] = {
        depth: grouped(by_model[SD2][depth], "microbatch-size")[str(size)][0] for depth, size in SD2_SIZES.items()
    }
    return [depth_row(f"{SD2}, the paper's microbatches", BEST_DEPTHS[SD2], as_published), *rows]


def page(simulator: Simulator) -> Page:
    pairs = grouped(simulator.sweep("partitioner"), "case")
    reason = "The gain turns on the depth, which the paper does not give, and on the blocks' relative times."
    gains = [
        Figure(marked(case, *pairs[case]), published, speed_up(*pairs[case]), "×", HEADLINE, reason, kind)
        for case, (published, kind) in GAINS.items()
    ]
    other_depths = " and ".join(
        f"{times(speed_up(*pair))} for {case}" for case, pair in pairs.items() if case not in GAINS
    )
    return Page(
        "ablations",
        "PULSE's ablations",
        f"On SD 2, {tally([gain for gain in gains if gain.kind is Kind.IDENTIFIED])} gains of the partitioner are "
        "reached, at depths chosen with them in view. The best depth turns on the microbatch.",
        [
            "Both run on one node of 8 V100s, with as many microbatches as pp. Nothing is calibrated.",
            "## The partitioner against block-wise folding",
            "A figure is the throughput of PULSE over that of a fold whose stages have equal numbers of blocks "
            "(`partitioner.yaml`). A skip whose ends that fold puts on two GPUs is relayed. SD 2 has microbatches of "
            "32, and the transformers those of [the table](settings.md).",
            figure_table(gains),
            "SD 2's depths are our choice, made with the published gains in view, so its three figures count as "
            f"identified and not as predicted. The depth matters: the gain is {other_depths}. The transformers' "
            "figures are predictions. Their published gain is the middle of 1% to 2%, which is less than the "
            "tolerance, so no gain at all also counts as reached.",
            "## Throughput against depth",
            "In the paper, throughput falls with pp for U-ViT and Hunyuan. For SD 2 it peaks at pp 4, because "
            "microbatches of 32 fit there and only 16 at pp 2. The first row takes those sizes, with 32 at "
            "pp 8 too. The others take the "
            "largest power of two that fits in the simulation (`depth.yaml`). Where a larger size fits here than in "
            "the paper, its runs needed more memory than the simulated ones, and the best depth can differ.",
            table(
                ["Samples/s (microbatch)", *SD2_SIZES, "The paper's best", "Its lead", "Verdict"],
                depth_rows(simulator),
                "lrrrrrl",
            ),
            f"A lead under {TIE:.0%} either way is a tie, which neither confirms nor contradicts the paper.",
        ],
        gains,
    )
