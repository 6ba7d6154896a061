"""What PULSE's headline speed-up is made of, and on what it depends. Nothing is calibrated."""

from dataclasses import dataclass

from reproduction.cases import PLATFORMS, STRATEGIES, Case
from reproduction.figures import HEADLINE, THROUGHPUT, Figure, percent, quantity, span, times
from reproduction.page import Page, bullets, command, figure_table, table
from reproduction.simulator import (
    Result,
    Simulator,
    fewer_bytes,
    first_gpu_milliseconds,
    grouped,
    marked,
    rate,
    sent,
    speed_up,
)

GPUS_PER_NODE = 8
# The first GPU's published compute time per sample.
FIRST_GPU_MILLISECONDS = {"pulse": 1.8, "1f1b": 2.5, "hanayo": 5.3}
# By its name in baselines.yaml: what a baseline is, and the PULSE whose transfers follow the same rule.
BASELINES = {
    "paper": ("The paper's 1F1B: equal numbers of blocks, every skip through every stage", "pulse"),
    "balanced": ("1F1B with stages of equal time", "pulse"),
    "direct": ("The same, with direct sends that overlap with compute", "pulse overlapped"),
    "zbv": ("ZB-V, which also splits the backward, with such sends", "pulse overlapped"),
}
# The paper states this one; it is varied all the same.
STATED = "Each pipeline lies inside a node"
HEAVY_LAMBDA = "λ = 16"
LOOSE_FOLD = "A skip may lie inside one stage"


@dataclass(frozen=True)
class SpeedUp:
    """SD 2 on V100. `real` and `free` hold the plans of baselines.yaml on those links, and each assumption holds
    PULSE and the paper's 1F1B. `remainders` are the speed-ups over the best 1F1B, by the number of microbatches."""

    case: Case
    real: dict[str, Result]
    free: dict[str, Result]
    by_assumption: dict[str, list[Result]]
    remainders: dict[str, float]

    def over(self, baseline: str, free_links: bool = False) -> float:
        plans = self.free if free_links else self.real
        return speed_up(plans[BASELINES[baseline][1]], plans[baseline])

    @property
    def figure(self) -> Figure:
        reason = "The ratio turns on the relative times of the blocks, which are the cost model's and not measured."
        name = f"{self.case.row.name}, PULSE over 1F1B"
        return Figure(name, self.case.row.speed_up("1f1b"), self.case.speed_up("1f1b"), "×", HEADLINE, reason)

    @property
    def assumed_range(self) -> str:
        return span([speed_up(*pair) for name, pair in self.by_assumption.items() if name != STATED], "×")

    @property
    def remainder_text(self) -> str:
        (fewest, most_left), *_, (most, least_left) = self.remainders.items()
        return f"{times(most_left)} remains at the assumed {fewest} microbatches, and {times(least_left)} at {most}"

    @property
    def main_cause(self) -> str:
        balancing = self.over("paper") / self.over("balanced")
        sending = self.over("balanced") / self.over("direct")
        return "imbalance" if balancing > sending else "traffic"


def simulate(simulator: Simulator, case: Case) -> SpeedUp:
    real, free = (
        {result["point"]["plan"]: result for result in results}
        for results in grouped(simulator.sweep("baselines"), "link").values()
    )
    by_assumption = grouped(simulator.sweep("assumptions"), "assumption")
    own_links = simulator.variant_of(PLATFORMS[case.row.cluster], nics=GPUS_PER_NODE)
    results = {result["strategy"]: result for result in simulator.sweep("table", {"platform": own_links})}
    by_assumption["Each GPU has a link of its own"] = [results["pulse"], results["1f1b"]]
    by_assumption[STATED] = by_assumption.pop(STATED)
    by_count = grouped(simulator.sweep("microbatches"), "microbatches")
    return SpeedUp(case, real, free, by_assumption, {count: speed_up(*pair) for count, pair in by_count.items()})


def imbalance(result: Result) -> float:
    """The busiest GPU's compute time over the mean."""
    return float(max(device["busy_seconds"] for device in result["devices"]) / result["compute_seconds"])


def baselines_table(study: SpeedUp) -> str:
    def row(name: str, plan: str, *speed_ups: float) -> list[str]:
        result = study.real[plan]
        cells = [f"{rate(result):.1f}", times(imbalance(result)), f"{sent(result):.2f}"]
        return [marked(name, result), *cells, *([times(ratio) for ratio in speed_ups] or ["", ""])]

    head = ["Plan", "Samples/s", "Busiest GPU over the mean", "MiB per sample", "PULSE's speed-up", "On free links"]
    rows = [row(name, plan, study.over(plan), study.over(plan, True)) for plan, (name, _) in BASELINES.items()]
    return table(head, [row("PULSE", "pulse"), row("PULSE, with sends that overlap", "pulse overlapped"), *rows])


def assumptions_table(study: SpeedUp) -> str:
    rows = [
        [marked(name, *pair), times(speed_up(*pair)), f"{sent(pair[0]):.2f}", quantity(fewer_bytes(*pair), "%")]
        for name, pair in study.by_assumption.items()
    ]
    return table(["Change", "PULSE's speed-up", "Its MiB per sample", "Fewer bytes than 1F1B"], rows)


def first_gpu_figures(case: Case) -> list[Figure]:
    reason = "The blocks' times are the cost model's, which is not fitted to this paper."
    return [
        Figure(
            f"First GPU under {STRATEGIES[name]}",
            published,
            first_gpu_milliseconds(case.results[name]),
            "ms",
            THROUGHPUT,
            reason,
        )
        for name, published in FIRST_GPU_MILLISECONDS.items()
    ]


def page(study: SpeedUp) -> Page:
    case = study.case
    whole, balanced, direct = (study.over(baseline) for baseline in ("paper", "balanced", "direct"))
    errors = [percent(rate(case.results[name]) / case.row.rate(name) - 1) for name in ("pulse", "1f1b")]
    checks = first_gpu_figures(case)
    return Page(
        "speed-up",
        "What the 2.3× is made of",
        "Imbalance against traffic, better baselines, and the range over what is still assumed.",
        [
            f"On SD 2 4.6B and 16 V100s, PULSE runs {times(whole)} as fast as the paper's 1F1B in the simulation, and "
            f"{study.figure.published_text} in the paper. Every figure on this page is a prediction on the "
            "[identified settings](settings.md); nothing is calibrated. This command gives the ratio:",
            command(
                "bubblesim compare --workload sd2-4.6b --context-gradient --platform v100-2x8",
                "--pp 8 --microbatches 8 --microbatch-size 32 --transfers rendezvous",
                "--strategies pulse:partition=mirrored,1f1b:partition=unet-blocks:skips=stack",
            ),
            "## Imbalance and traffic",
            "The paper's 1F1B gives each stage an equal number of blocks. The few outer blocks of this UNet do most of "
            "its work, so the first and last stages are far slower than the others. The table improves that baseline "
            "step by step (`baselines.yaml`). Where a baseline overlaps its sends, PULSE does too. Free links have no "
            "limit on their rate.",
            baselines_table(study),
            f"The {times(whole)} is the product of three factors:",
            bullets(
                f"**Imbalance, {times(whole / balanced)}.** The baseline gains this from balanced cuts alone.",
                f"**Traffic, {times(balanced / direct)}.** Direct sends that overlap with compute shrink PULSE's lead "
                "over the balanced baseline by this much. The paper's own baseline hides its transfers behind its "
                f"slowest stage, so free links still leave {times(study.over('paper', True))} over it.",
                f"**The fold, {times(direct)}.** This remains against a balanced 1F1B with direct sends, because "
                "stages of half the size fill and drain the pipeline sooner.",
            ),
            "The last factor rests on the assumed number of microbatches, since filling and draining matter less in a "
            "longer iteration (`microbatches.yaml`):",
            table(
                ["Microbatches", *study.remainders],
                [["PULSE over a balanced 1F1B with direct sends", *map(times, study.remainders.values())]],
            ),
            "Built-in models pay nothing for splitting a backward, so the row of ZB-V is the most that it can give.",
            "## What is still assumed",
            f"With one setting changed at a time, the speed-up over the paper's 1F1B is {study.assumed_range} "
            "(`assumptions.yaml`, and `table.yaml` on a platform with a link per GPU). The rows include two settings "
            "that were identified only indirectly: the size of a microbatch, and the strict fold. The last row is "
            "left out of the range, because the paper says that its pipelines cross the nodes.",
            assumptions_table(study),
            "λ is the weight of transfers against compute in PULSE's partitioner. The paper does not give it, and it "
            "is 1 here. A large λ buys fewer bytes with uneven stages, and one above those shown can lower the "
            "speed-up further. Choosing λ to match the published bytes would be a fit.",
            "## How far to trust the ratio",
            f"The throughputs behind it are off by {errors[0]} for PULSE and {errors[1]} for 1F1B, and the two errors "
            "largely cancel. Agreement closer than the range above is therefore chance. The imbalance rests on the "
            "cost model's times for the blocks, which the range varies only through the choice of kernels. If the "
            "real blocks are more even, the baseline's imbalance is smaller. The paper's compute time per sample on "
            "the first GPU is a check of those times:",
            figure_table(checks),
        ],
        [study.figure, *checks],
    )
