"""The bytes of PULSE's throughput table, and where they differ from the paper's and from the uncalibrated ones."""

from itertools import pairwise

from reproduction.calibration import Run
from reproduction.cases import SD2, STRATEGIES
from reproduction.page import SHAPES, Block, Bullets, Heading, Table, percent, quantity
from reproduction.simulator import MIB, Result, fewer_bytes, sent

# The paper prints MiB to two decimals.
ROUNDING = 0.01


def mebibytes(row: Result) -> float:
    """What the paper counts per sample: a pipeline's messages, or ZeRO's collectives."""
    if row["strategy"] != "zero2":
        return sent(row)
    return float(row["collective_bytes"] / row["settings"]["global_batch"] / MIB)


def excess(run: Run, strategy: str) -> float:
    """Simulated bytes over published ones, less 1."""
    return mebibytes(run.rows[strategy]) / run.case.published.sent(strategy) - 1


def bytes_table(runs: list[Run]) -> Table:
    def cell(run: Run, strategy: str) -> str:
        published, simulated = run.case.published.sent(strategy), mebibytes(run.rows[strategy])
        return f"{published:.1f} / {simulated:.1f} ({percent(excess(run, strategy))})"

    rows = [[run.case.name, *(cell(run, strategy) for strategy in STRATEGIES)] for run in runs]
    return Table(["MiB per sample: published / simulated", *STRATEGIES.values()], rows)


def hanayo_gap(run: Run) -> str:
    """Hanayo's difference in tensors. In a transformer, each skip is as large as the main activation."""
    row = run.rows["hanayo"]
    hops = sum(left["device"] != right["device"] for left, right in pairwise(row["stages"]))
    tensor = sent(row, "main") / hops
    gap = sent(row) - run.case.published.sent("hanayo")
    text = f"{run.case.name}: the difference is {abs(gap):.2f} MiB"
    tensors, skips = round(gap / tensor), round(sent(row, "skip") / tensor)
    if abs(gap - tensors * tensor) > ROUNDING:
        return f"{text}, which is no whole number of hops."
    return (
        f"{text}, or exactly {abs(tensors)} hops of one skip and its gradient ({tensor:.2f} MiB). Skips make {skips} "
        f"hops here, and would make {skips - tensors} in the paper if the rest is the same."
    )


def hanayo_blocks(runs: list[Run]) -> list[Block]:
    gaps = [
        hanayo_gap(run)
        for run in runs
        if run.case.published.cluster == "V100"
        and run.case.published.model != SD2
        and abs(excess(run, "hanayo")) > SHAPES
    ]
    if not gaps:
        return []
    return [
        f"Hanayo's counts for the transformers on V100 are not within {SHAPES:.0%}:",
        Bullets(gaps),
        "A whole number of hops suggests that the tensors' sizes are right, and that another number of skips crosses "
        "the paper's cuts. It may cut the model elsewhere, or leave out some skips that `stack` sends. It gives "
        "neither its cuts nor a count by tensor, so the cause is not known.",
    ]


def moved_cuts_blocks(runs: list[Run]) -> list[Block]:
    rows = []
    for run in runs:
        before, after = run.case.pulse, run.rows["pulse"]
        if sent(before) == sent(after):
            continue
        stages = zip(before["stages"][1:], after["stages"][1:], strict=True)
        moved = [old["first_layer"] != new["first_layer"] for old, new in stages]
        savings = fewer_bytes(before, run.case.baseline), fewer_bytes(after, run.rows["1f1b"])
        rows.append(
            [
                run.case.name,
                f"{sum(moved)} of {len(moved)}",
                f"{sent(before):.1f} / {sent(after):.1f}",
                " / ".join(quantity(saving, "%") for saving in savings),
            ]
        )
    if not rows:
        return []
    return [
        "The calibration scales arithmetic and memory traffic, but not kernel overheads or links. That changes the "
        "stages' relative costs, so PULSE's partitioner can move its cuts, and with them its bytes and its memory. "
        "The other sections show the bytes before calibration, which differ in these rows:",
        Table(["Before / after calibration", "Cuts moved", "PULSE's MiB per sample", "Fewer bytes than 1F1B"], rows),
    ]


def blocks(runs: list[Run]) -> list[Block]:
    agreeing = sum(all(abs(excess(run, strategy)) <= SHAPES for strategy in STRATEGIES) for run in runs)
    return [
        Heading("Bytes"),
        f"All four counts are within {SHAPES:.0%} in {agreeing} of {len(runs)} rows. The published ones do not seem to "
        "come from one setting per row: U-ViT's count for Hanayo is the same on both clusters although that for 1F1B "
        "is not, and Hunyuan's on 910A is the same for Hanayo and ZeRO-2, which looks like a copying slip.",
        bytes_table(runs),
        *hanayo_blocks(runs),
        *moved_cuts_blocks(runs),
    ]
