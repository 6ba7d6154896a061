"""PULSE's byte counts, and the abstract's 89%."""

from reproduction.cases import HUNYUAN, SD2, STRATEGIES, UVIT, WORKLOADS, Case, case_of
from reproduction.figures import SHAPES, Figure, Kind, quantity, tally
from reproduction.page import Page, command, figure_table, table
from reproduction.simulator import MIB, Simulator, fewer_bytes, grouped, sent

# The cases of traffic.yaml, with PULSE's published MiB per sample, or the percentage of 1F1B's bytes that are skips.
PULSE_BYTES = {"Hunyuan 1.5B, pp 2": 13.6, "Hunyuan 1.5B, pp 8": 95.3}
SKIP_SHARES = {
    "SD 2, pp 4": (85.5, Kind.IDENTIFIED),
    "SD 2 2.5B, pp 4": (95.0, Kind.PREDICTED),
    "U-ViT-H, pp 4": (90.3, Kind.PREDICTED),
}
# All three of the paper's counts for ZeRO-2 on the 910A carry this factor, which it does not explain.
ZERO2_FACTORS = {"V100": 1, "910A": 25 / 32}
GRADIENT_BYTES = 2

OTHER_CUTS = (
    "PULSE's bytes turn on where its cuts fall, and so on the weight λ that its partitioner "
    "gives to transfers, which is not published."
)
OTHER_SKIPS = (
    "The tensors have the right size, but another number of skips crosses the paper's cuts, which it does not give. "
    "The number of waves is the one that comes nearest."
)
REPEATED = "The paper prints the same count for another row or column that cannot have it, so it may be a slip."
UNEXPLAINED = "No setting that was tried gives the published count."
REASONS = {
    ("V100", SD2, "pulse"): OTHER_CUTS,
    ("910A", SD2, "pulse"): OTHER_CUTS,
    ("V100", UVIT, "hanayo"): OTHER_SKIPS,
    ("V100", HUNYUAN, "hanayo"): OTHER_SKIPS,
    ("910A", UVIT, "hanayo"): REPEATED,
    ("910A", HUNYUAN, "hanayo"): REPEATED,
}
# The counts of the table that took no part in identifying a setting.
PREDICTIONS = {
    ("V100", UVIT, "pulse"),
    ("V100", SD2, "pulse"),
    ("910A", SD2, "pulse"),
    ("910A", UVIT, "1f1b"),
    ("910A", SD2, "1f1b"),
}


def reduction(case: Case) -> Figure:
    """Hunyuan's two counts identified its shape and depth. For SD 2, PULSE's count identified nothing."""
    published = 100 * (1 - case.row.sent("pulse") / case.row.sent("1f1b"))
    simulated = fewer_bytes(case.results["pulse"], case.results["1f1b"])
    kind = Kind.PREDICTED if case.row.model == SD2 else Kind.IDENTIFIED
    return Figure(f"{case.row.name}, fewer bytes than 1F1B", published, simulated, "%", SHAPES, OTHER_CUTS, kind)


def table_figure(simulator: Simulator, case: Case, strategy: str) -> Figure:
    row = case.row
    simulated = sent(case.results[strategy])
    if strategy == "zero2":
        gradients = GRADIENT_BYTES * simulator.parameters(WORKLOADS[row.model])
        simulated = gradients * ZERO2_FACTORS[row.cluster] / row.microbatch_size / MIB
    key = (row.cluster, row.model, strategy)
    kind = Kind.PREDICTED if key in PREDICTIONS else Kind.IDENTIFIED
    name = f"{row.name}, {STRATEGIES[strategy]}"
    return Figure(name, row.sent(strategy), simulated, "MiB", SHAPES, REASONS.get(key, UNEXPLAINED), kind)


def other_figures(simulator: Simulator) -> list[Figure]:
    pairs = grouped(simulator.sweep("traffic"), "case")
    figures = [
        Figure(f"{case}, PULSE", count, sent(pairs[case][0]), "MiB", SHAPES) for case, count in PULSE_BYTES.items()
    ]
    for case, (share, kind) in SKIP_SHARES.items():
        chain = pairs[case][1]
        simulated = 100 * sent(chain, "skip") / sent(chain)
        figures.append(Figure(f"{case}, skips' share under 1F1B", share, simulated, "%", SHAPES, kind=kind))
    return figures


def direct_sends_row(simulator: Simulator, case: Case) -> list[str]:
    """How many fewer bytes PULSE sends than 1F1B with direct sends, under the paper's cuts and under balanced ones."""
    baselines = simulator.sweep(
        "table", {**case.row.keys, "strategies": "1f1b:skips=direct,1f1b:skips=direct:partition=balanced"}
    )
    return [case.row.name, *(quantity(fewer_bytes(case.results["pulse"], baseline), "%") for baseline in baselines)]


def page(simulator: Simulator, cases: list[Case]) -> Page:
    headline_cases = [case_of(cases, "V100", model) for model in (SD2, HUNYUAN)]
    reductions = [reduction(case) for case in headline_cases]
    counts = other_figures(simulator)
    counts += [table_figure(simulator, case, strategy) for case in cases for strategy in STRATEGIES]
    predicted, identified = (
        [figure for figure in counts if figure.kind is kind] for kind in (Kind.PREDICTED, Kind.IDENTIFIED)
    )
    zero2 = case_of(cases, "V100", SD2).results["zero2"]
    really_sent = zero2["collective_bytes"] / zero2["settings"]["global_batch"] / MIB
    return Page(
        "traffic",
        "PULSE's traffic and the 89%",
        f"Of the paper's byte counts, {tally(predicted)} predicted ones and {tally(identified)} that identified a "
        f"setting are within {SHAPES:.0%}.",
        [
            "Traffic is the bytes that pass between stages for one sample, forward and backward, with every hop "
            "counted. The abstract's 89% is that of SD 2 on V100, and Hunyuan's row gives nearly the same. Both of "
            "Hunyuan's counts helped to identify its shape, so its agreement shows that the paper's count is "
            "consistent, and is no prediction. SD 2's is a prediction, and [moves with λ](speed-up.md).",
            figure_table(reductions),
            "This command gives Hunyuan's figure, and [that of the speed-up](speed-up.md) gives SD 2's:",
            command(
                "bubblesim compare --workload hunyuan-3b --platform v100-2x8",
                "--pp 8 --microbatches 8 --microbatch-size 2 --transfers rendezvous",
                "--strategies pulse:partition=mirrored,1f1b:partition=blockwise:skips=stack",
            ),
            "## Against direct sends",
            "The paper's 1F1B passes every skip through every stage between its ends. One that sends each skip "
            "straight to its consumer leaves PULSE less to save. The paper has no such baseline, so these figures are "
            "simulated only.",
            table(
                ["PULSE's saving over 1F1B with direct sends", "The paper's cuts", "Balanced cuts"],
                [direct_sends_row(simulator, case) for case in headline_cases],
            ),
            "## Predicted counts",
            "These took no part in choosing a setting (`traffic.yaml`, `table.yaml`).",
            figure_table(predicted),
            "## Counts that identified a setting",
            "[The settings](settings.md) were chosen to give these, so their agreement is no test of the simulator.",
            "ZeRO-2 is counted as the paper counts it: 2 bytes a parameter, once per microbatch. On the 910A all three "
            "of its counts are 25/32 of that, for no stated reason, and that factor is applied here. The collectives "
            f"really send more, such as {really_sent:.2f} MiB per sample for SD 2 on V100, and the simulated "
            "throughputs pay for what is really sent.",
            figure_table(identified),
        ],
        [*reductions, *counts],
    )
