"""PULSE's throughput table: the one place where compute speed is calibrated."""

# The page is typeset with multiplication signs.
# ruff: noqa: RUF001

from dataclasses import dataclass

from reproduction.cases import SD2, STRATEGIES, UNKNOWN_SHAPE, Case
from reproduction.charts import comparison_chart
from reproduction.page import (
    SHAPES,
    THROUGHPUT,
    Block,
    Figure,
    Figures,
    Heading,
    Section,
    Table,
    assumptions,
    quantity,
    tally,
)
from reproduction.simulator import MIB, Result, Simulator, fits, rate, sent, speed_up

MOST_STEPS = 6
CLOSE_ENOUGH = 0.003
FASTEST = 3.0  # Beyond this factor a GPU is no longer the one named.
BASELINES = ["1f1b", "hanayo", "zero2"]
# Published compute time per sample under PULSE on the 16 V100s.
COMPUTE_MILLISECONDS = {"U-ViT 2.7B": 5.4, SD2: 1.8, "Hunyuan 3B": 40.9}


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


def mebibytes(row: Result) -> float:
    """What the paper counts per sample: a pipeline's messages, or ZeRO's collectives."""
    if row["strategy"] != "zero2":
        return sent(row)
    return float(row["collective_bytes"] / row["settings"]["global_batch"] / MIB)


def likely_reason(run: Run, baseline: str) -> str:
    published, row = run.case.published, run.rows[baseline]
    too_fast = speed_up(run.rows["pulse"], row) < published.speed_up(baseline)
    ratio = mebibytes(row) / published.sent(baseline)
    if baseline == "zero2" and not too_fast and ratio > 1 + THROUGHPUT:
        return (
            "At PULSE's global batch, ZeRO-2 sends more per sample than the paper counts (see the table of bytes). "
            "The paper's ZeRO-2 probably ran a larger batch, over which its gradients and weights are spread."
        )
    if published.cluster == "910A" and run.speed < 0.5 and too_fast:
        return (
            "The calibration puts all the slowness of the 910A runs into compute, which then hides the transfers. If "
            "the links were slow too, the baselines would lose more; PULSE's row alone cannot tell the two apart."
        )
    if published.model == SD2:
        return UNKNOWN_SHAPE
    if abs(ratio - 1) > THROUGHPUT:
        return "The baseline's bytes differ from the paper's too, so the paper probably ran it with other settings."
    if too_fast:
        return (
            "The bytes agree, but the paper's baseline lost more time to them than links at the stated rates explain."
        )
    return "The bytes agree, but the paper's baseline lost less time to them: its GPUs may not all share one link."


def speed_up_figure(run: Run, baseline: str) -> Figure:
    simulated = speed_up(run.rows["pulse"], run.rows[baseline])
    published = run.case.published.speed_up(baseline)
    return Figure(run.case.name, published, simulated, "×", THROUGHPUT, likely_reason(run, baseline))


def rate_figure(run: Run, strategy: str) -> Figure:
    name = f"{run.case.name}, {STRATEGIES[strategy]}"
    published, simulated = run.case.published.rate(strategy), rate(run.rows[strategy])
    if strategy != "pulse":
        return Figure(name, published, simulated, "samples/s", THROUGHPUT, likely_reason(run, strategy))
    reason = (
        f"No factor up to {FASTEST:g} gives this throughput: launches, transfers or a change of cuts are in the way."
    )
    return Figure(name, published, simulated, "samples/s", SHAPES, reason, calibrated=True)


def compute_figure(run: Run) -> Figure:
    model, pulse = run.case.published.model, run.rows["pulse"]
    simulated = 1000 * pulse["compute_seconds"] / pulse["settings"]["global_batch"]
    reason = (
        UNKNOWN_SHAPE if model == SD2 else "The paper's pp and number of microbatches, and so its bubble, may differ."
    )
    return Figure(run.case.name, COMPUTE_MILLISECONDS[model], simulated, "ms", THROUGHPUT, reason)


def settings_table(runs: list[Run]) -> Table:
    rows = []
    for run in runs:
        settings = run.rows["pulse"]["settings"]
        too_large = [
            f"{STRATEGIES[strategy]} ({row['peak_memory_bytes'] / 2**30:.0f} GiB)"
            for strategy, row in run.rows.items()
            if not fits(row)
        ]
        rows.append(
            [
                run.case.name,
                f"{settings['pp']} × {settings['dp']}",
                str(settings["microbatch_size"]),
                f"{rate(run.case.pulse):.1f}",
                quantity(run.speed, "×"),
                ", ".join(too_large),
            ]
        )
    head = ["Row", "pp × dp", "Microbatch", "PULSE's samples/s before calibration", "Compute speed", "Does not fit"]
    return Table(head, rows)


def bytes_table(runs: list[Run]) -> Table:
    def cell(run: Run, strategy: str) -> str:
        published, simulated = run.case.published.sent(strategy), mebibytes(run.rows[strategy])
        return f"{published:.1f} / {simulated:.1f} ({round(simulated / published - 1, 2) + 0:+.0%})"

    rows = [[run.case.name, *(cell(run, strategy) for strategy in STRATEGIES)] for run in runs]
    return Table(["MiB per sample: published / simulated", *STRATEGIES.values()], rows)


def section(simulator: Simulator, cases: list[Case]) -> Section:
    runs = [calibrated_run(simulator, case) for case in cases]
    speed_ups = {baseline: [speed_up_figure(run, baseline) for run in runs] for baseline in BASELINES}
    blocks: list[Block] = [
        "The settings were fixed in advance (`sizes.yaml`, `table.yaml`): pp 8, but pp 4 on V100 for U-ViT and SD 2; "
        "pp microbatches of the largest power-of-two size that fits PULSE and 1F1B; block-wise baselines with "
        "`--skips stack`; two waves; `rendezvous`. In this section alone, one factor per row scales the GPU's "
        "arithmetic and memory bandwidth until PULSE has its published throughput. No baseline enters it.",
        settings_table(runs),
        "A factor far from 1 is itself a finding. Well above 1, the shape has more work than the paper's model, or "
        "the cost model underrates the GPU. Well below 1, the published run was far slower than the data sheet allows.",
    ]
    for baseline, figures in speed_ups.items():
        title = f"Speed-up over {STRATEGIES[baseline]}"
        blocks += [Heading(title), comparison_chart(f"over-{baseline}", title, figures)]
        blocks.append(Figures(figures))
    blocks += [
        Heading("Throughput"),
        Figures([rate_figure(run, strategy) for run in runs for strategy in STRATEGIES]),
        Heading("Compute time per sample"),
        "PULSE's mean compute time per GPU, over the global batch. The calibration does not see this figure, so it "
        "checks how the iteration divides into compute and waiting.",
        Figures([compute_figure(run) for run in runs if run.case.published.cluster == "V100"]),
        Heading("Bytes"),
        "No one setting gives all the published counts of a row. U-ViT's count for Hanayo is the same on both clusters "
        "although that for 1F1B is not, and Hunyuan's on 910A is the same for Hanayo and ZeRO-2, which looks like a "
        "copying slip.",
        bytes_table(runs),
        *assumptions(
            "pp, dp and the microbatch size of every row, and the number of microbatches.",
            "ZeRO-2's batch. It runs PULSE's global batch here, as one microbatch per GPU.",
            "Whether the stated rate between nodes is per node, as taken here, or per GPU.",
            "How the model fitted. Where no size fits at 16 bytes a parameter, the size is the largest that would with "
            "the optimizer's state sharded. The row still runs unsharded, and is listed as not fitting.",
            "The weight of transfers in the partitioner, here 1. PULSE's order is searched with real times, not "
            "stretched from equal slots.",
        ),
    ]
    known = [
        figure
        for run, figure in zip(runs, speed_ups["1f1b"], strict=True)
        if run.case.published.cluster == "V100" and run.case.published.model != SD2
    ]
    examples = "; ".join(
        f"{figure.name}: {quantity(figure.simulated, '×')} (published: {quantity(figure.published, '×')})"
        for figure in known
    )
    tallies = ", ".join(f"{tally(figures)} over {STRATEGIES[baseline]}" for baseline, figures in speed_ups.items())
    return Section(
        "PULSE's throughput table",
        f"Speed-up over 1F1B on {examples}. Speed-ups within {THROUGHPUT:.0%}: {tallies}.",
        blocks,
    )
