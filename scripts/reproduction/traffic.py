"""PULSE's byte counts, and the abstract's 89%."""

from reproduction.cases import DEEPEST, SD2, UNKNOWN_SHAPE, Case, marked, published_row
from reproduction.charts import comparison_chart
from reproduction.page import SHAPES, Figure, Figures, Heading, Section, assumptions, quantity, some_of, span, tally
from reproduction.simulator import Simulator, fewer_bytes, fits, grouped, sent

# The case in traffic.yaml, the strategy, and the published MiB per sample.
BYTE_COUNTS = [
    ("U-ViT 2.7B, pp 8", "pulse", published_row("910A", "U-ViT 2.7B").sent("pulse")),
    ("U-ViT 2.7B, pp 4", "1f1b", published_row("V100", "U-ViT 2.7B").sent("1f1b")),
    ("Hunyuan 3B, pp 8", "pulse", published_row("V100", "Hunyuan 3B").sent("pulse")),
    ("Hunyuan 3B, pp 8", "1f1b", published_row("V100", "Hunyuan 3B").sent("1f1b")),
    ("Hunyuan 1.5B, pp 2", "pulse", 13.6),
    ("Hunyuan 1.5B, pp 8", "pulse", 95.3),
]
# The case, the published percentage of a relaying chain's bytes that are skips, and why it might differ.
SKIP_SHARES = [
    ("U-ViT-H, pp 4", 90.3, ""),
    (
        "SD 2, pp 4",
        85.5,
        "This SD 2's size is assumed, and so is what counts as a block of it, which sets the cuts.",
    ),
]


def reduction_figure(case: Case) -> Figure:
    name = marked(case.name_with_depth, case.pulse, case.baseline)
    return Figure(name, case.published.fewer_bytes, fewer_bytes(case.pulse, case.baseline), "%", SHAPES, UNKNOWN_SHAPE)


def section(simulator: Simulator, cases: list[Case], deeper: list[Case]) -> Section:
    pairs = grouped(simulator.sweep("traffic"), "case")
    figures = [
        Figure(f"{case}, {strategy}", published, sent(row), "MiB", SHAPES)
        for case, strategy, published in BYTE_COUNTS
        for row in pairs[case]
        if row["strategy"] == strategy
    ]
    for case, share, reason in SKIP_SHARES:
        chain = pairs[case][1]
        simulated = 100 * sent(chain, "skip") / sent(chain)
        figures.append(Figure(f"{case}, skips' share under 1f1b", share, simulated, "%", SHAPES, reason))

    published = published_row("V100", "Hunyuan 3B").fewer_bytes
    hunyuan = Figure("Hunyuan 3B", published, fewer_bytes(*pairs["Hunyuan 3B, pp 8"]), "%", SHAPES)
    fixed, others = ([case for case in group if case.is_row("V100", SD2)] for group in (cases, deeper))
    enlarged = [reduction_figure(case) for case in fixed]
    reductions = [hunyuan, *enlarged, *map(reduction_figure, others)]
    too_large = sum(not fits(case.pulse, case.baseline) for case in fixed)
    caveat = f" at the fixed settings ({too_large} of them too large for memory)" if too_large else ""
    if fitting := [fewer_bytes(case.pulse, case.baseline) for case in others if fits(case.pulse, case.baseline)]:
        caveat += f", and {span(fitting, '%')} at pp {DEEPEST} ({some_of(len(fitting), len(fixed))} fit)"
    return Section(
        "PULSE's traffic and the 89%",
        f"{tally(figures)} byte counts and shares are within {SHAPES:.0%}. Hunyuan 3B sends "
        f"{quantity(hunyuan.simulated, '%')} fewer bytes than under 1F1B (published: {quantity(published, '%')}). The "
        f"89% is for an SD 2 whose shape is not published; three shapes give "
        f"{span([figure.simulated for figure in enlarged], '%')}{caveat}.",
        [
            "Bytes between stages per sample, forward and backward, with every hop counted (`traffic.yaml`). The 1F1B "
            "baseline is cut block-wise and passes every skip through every stage.",
            Figures(figures),
            Heading("Fewer bytes than 1F1B"),
            "The abstract's 89% is from SD 2 4.6B on V100. The paper does not say how SD 2 was enlarged, so three ways "
            "to that size are simulated: wider layers, more resnets, and deeper transformers. None is known to be the "
            "paper's, so one that agrees proves little.",
            comparison_chart("traffic", "Fewer bytes than 1F1B", reductions),
            Figures(reductions),
            *assumptions(
                "The shapes. U-ViT 2.7B is taken as 2,048 wide and 48 deep, and Hunyuan 3B as 80 blocks. Both were "
                "inferred from the published byte counts, as was each count's pp. So those counts test the accounting "
                "less than Hunyuan 1.5B and U-ViT-H do, whose shapes are public.",
                "PULSE's cuts of SD 2, and so its bytes, depend on the layers' times. Here those are the preset's, "
                "without calibration, at the microbatch size that the throughput table's rule gives. That table's "
                "bytes are counted after calibration, which can move the cuts.",
            ),
        ],
    )
