"""PULSE's throughput table: the one place where compute speed is calibrated."""

# The page is typeset with multiplication signs.
# ruff: noqa: RUF001

from reproduction import table_bytes
from reproduction.calibration import FASTEST, Run, calibrated_run
from reproduction.cases import SD2, STRATEGIES, UNKNOWN_SHAPE, Case, marked
from reproduction.charts import comparison_chart
from reproduction.page import (
    SHAPES,
    THROUGHPUT,
    TIE,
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
from reproduction.simulator import Result, Simulator, fits, rate, speed_up

BASELINES = ["1f1b", "hanayo", "zero2"]
# Published compute time per sample under PULSE on the 16 V100s.
COMPUTE_MILLISECONDS = {"U-ViT 2.7B": 5.4, SD2: 1.8, "Hunyuan 3B": 40.9}


def bytes_reason(excess: float, too_fast: bool) -> str:
    """What a baseline's bytes say about its being faster, or slower, than published."""
    if abs(excess) <= SHAPES:
        start = f"The bytes agree within {SHAPES:.0%}, but"
    else:
        start = (
            f"The simulated baseline sends {abs(excess):.0%} {'more' if excess > 0 else 'fewer'} bytes than the paper's"
        )
        if too_fast == (excess < 0):
            return f"{start}, so the paper probably ran it with other settings."
        start += f" and is still {'faster' if too_fast else 'slower'}, so"
    if too_fast:
        return f"{start} the paper's baseline lost more time than its bytes take on links at the stated rates."
    return f"{start} the paper's baseline lost less time to its bytes: its GPUs may not all share one link."


def likely_reason(run: Run, baseline: str) -> str:
    published = run.case.published
    too_fast = speed_up(run.rows["pulse"], run.rows[baseline]) < published.speed_up(baseline)
    excess = table_bytes.excess(run, baseline)
    if baseline == "zero2" and not too_fast and excess > SHAPES:
        return (
            "At PULSE's global batch, ZeRO-2 sends more per sample than the paper counts (see the table of bytes). "
            "The paper's ZeRO-2 probably ran a larger batch, over which its gradients and weights are spread."
        )
    if published.cluster == "910A" and run.speed < 0.5 and too_fast:
        reason = (
            "The calibration puts all the slowness of the 910A runs into compute, so transfers weigh less. If the "
            "links were slow too, the baselines would lose more; PULSE's row alone cannot tell the two apart."
        )
        if published.model == SD2:
            return f"{reason} The shape of SD 2 is also a guess."
        return f"{reason} {bytes_reason(excess, too_fast)}" if excess < -SHAPES else reason
    return UNKNOWN_SHAPE if published.model == SD2 else bytes_reason(excess, too_fast)


def speed_up_figure(run: Run, baseline: str) -> Figure:
    simulated = speed_up(run.rows["pulse"], run.rows[baseline])
    published = run.case.published.speed_up(baseline)
    name = marked(run.case.name, run.rows["pulse"], run.rows[baseline])
    return Figure(name, published, simulated, "×", THROUGHPUT, likely_reason(run, baseline))


def rate_figure(run: Run, strategy: str) -> Figure:
    name = marked(f"{run.case.name}, {STRATEGIES[strategy]}", run.rows[strategy])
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


def memory_text(row: Result) -> str:
    return f"{row['peak_memory_bytes'] / 2**30:.1f} of {row['devices'][0]['usable_memory_bytes'] / 2**30:.1f} GiB"


def settings_table(runs: list[Run]) -> Table:
    rows = []
    for run in runs:
        settings = run.rows["pulse"]["settings"]
        too_large = [
            f"{STRATEGIES[strategy]} ({memory_text(row)})" for strategy, row in run.rows.items() if not fits(row)
        ]
        rows.append(
            [
                run.case.name,
                f"{settings['pp']} × {settings['dp']}",
                str(settings["microbatch_size"]),
                f"{rate(run.case.pulse):.1f}",
                quantity(run.speed, "×") + (" (the limit)" if round(run.speed, 2) >= FASTEST else ""),
                ", ".join(too_large),
            ]
        )
    head = ["Row", "pp × dp", "Microbatch", "PULSE's samples/s before calibration", "Compute speed", "Does not fit"]
    return Table(head, rows)


def section(simulator: Simulator, cases: list[Case]) -> Section:
    runs = [calibrated_run(simulator, case) for case in cases]
    speed_ups = {baseline: [speed_up_figure(run, baseline) for run in runs] for baseline in BASELINES}
    blocks: list[Block] = [
        "The settings were fixed in advance (`sizes.yaml`, `table.yaml`): pp 8, but pp 4 on V100 for U-ViT and SD 2; "
        "pp microbatches of the largest power-of-two size that fits PULSE and 1F1B; block-wise baselines with "
        "`--skips stack`; two waves; `rendezvous`. Where no size fits, a rule that was not fixed in advance takes the "
        "largest that would with the optimizer's state sharded. The row still runs unsharded, and is marked.",
        "In this section alone, one factor per row scales the GPU's arithmetic and memory bandwidth until PULSE has "
        "its published throughput. No baseline enters it. The microbatch is chosen before that, and memory is shown "
        "after it, against what the reserve leaves of each GPU. PULSE's partitioner does not weigh memory.",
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
        *table_bytes.blocks(runs),
        *assumptions(
            "pp, dp and the microbatch size of every row, and the number of microbatches.",
            "ZeRO-2's batch. It runs PULSE's global batch here, as one microbatch per GPU.",
            "Whether the stated rate between nodes is per node, as taken here, or per GPU.",
            "How the models fitted in memory. A parameter takes 16 bytes here, and the pipelines neither shard nor "
            "recompute.",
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
    behind = sum(figure.simulated < 1 - TIE for figure in speed_ups["zero2"])
    order = f" ZeRO-2 beats PULSE in {behind} of {len(runs)} rows, and in none of the paper's." if behind else ""
    return Section(
        "PULSE's throughput table",
        f"With compute speed calibrated on PULSE's own throughput, the speed-up over 1F1B is, on {examples}. "
        f"Speed-ups within {THROUGHPUT:.0%}: {tallies}.{order}",
        blocks,
    )
