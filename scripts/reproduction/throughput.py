"""PULSE's throughput table, as predicted and after a calibration of compute speed."""

from dataclasses import replace

from reproduction.calibration import calibrated_speed
from reproduction.cases import BASELINES, HUNYUAN, SD2, STRATEGIES, UVIT, Case, case_of, simulated_case
from reproduction.figures import HEADLINE, SHAPES, THROUGHPUT, TIE, Figure, Kind, span, tally, times
from reproduction.page import Page, bullets, figure_table, table
from reproduction.simulator import Simulator, first_gpu_milliseconds, fits, grouped, rate, speed_up

# The published compute time per sample of the first of 16 V100s under PULSE.
COMPUTE_MILLISECONDS = {UVIT: 5.4, SD2: 1.8, HUNYUAN: 40.9}


def rate_figure(case: Case, strategy: str, kind: Kind) -> Figure:
    fitted = kind is Kind.CALIBRATED and strategy == "pulse"
    published, simulated = case.row.rate(strategy), rate(case.results[strategy])
    tolerance = SHAPES if fitted else THROUGHPUT
    name = f"{case.row.name}, {STRATEGIES[strategy]}, {kind.value}"
    return Figure(name, published, simulated, "samples/s", tolerance, kind=kind, fitted=fitted)


def speed_up_figure(case: Case, baseline: str, kind: Kind) -> Figure:
    name = f"{case.row.name}, over {STRATEGIES[baseline]}, {kind.value}"
    return Figure(name, case.row.speed_up(baseline), case.speed_up(baseline), "×", THROUGHPUT, kind=kind)


def rate_figures(cases: list[Case], kind: Kind) -> list[Figure]:
    return [rate_figure(case, strategy, kind) for case in cases for strategy in STRATEGIES]


def speed_up_figures(cases: list[Case], kind: Kind) -> list[Figure]:
    return [speed_up_figure(case, baseline, kind) for case in cases for baseline in BASELINES]


def compute_figure(case: Case) -> Figure:
    simulated = first_gpu_milliseconds(case.results["pulse"])
    reason = "The calibration puts into compute what the real run may have lost in its pipeline's software."
    published = COMPUTE_MILLISECONDS[case.row.model]
    return Figure(f"{case.row.name}, compute", published, simulated, "ms", THROUGHPUT, reason, Kind.CALIBRATED)


def cell(figure: Figure, fitting: bool) -> str:
    simulated, published = (text.removesuffix(" samples/s") for text in (figure.simulated_text, figure.published_text))
    return f"{simulated if figure.reached else f'**{simulated}**'} ({published}){'' if fitting else ' †'}"


def rates_table(cases: list[Case], kind: Kind) -> str:
    rows = [
        [case.row.name, *(cell(rate_figure(case, name, kind), fits(case.results[name])) for name in STRATEGIES)]
        for case in cases
    ]
    return table(["Samples/s", *STRATEGIES.values()], rows)


def speed_ups_table(cases: list[Case], kind: Kind) -> str:
    def ratio(case: Case, baseline: str) -> str:
        return cell(speed_up_figure(case, baseline, kind), fits(case.results["pulse"], case.results[baseline]))

    rows = [[case.row.name, *(ratio(case, baseline) for baseline in BASELINES)] for case in cases]
    return table(["PULSE's speed-up", *(f"Over {STRATEGIES[baseline]}" for baseline in BASELINES)], rows)


def zero2_claim(simulator: Simulator, cases: list[Case]) -> Figure:
    """The paper's other 2.3×."""
    by_rate = {
        float(link.removeprefix("nic*=").removesuffix("GB/s")): rows
        for link, rows in grouped(simulator.sweep("zero2"), "link").items()
    }
    over_ideal = [speed_up(pulse, ideal) for pulse, ideal, _ in by_rate.values()]
    over_deepspeed = [speed_up(pulse, deepspeed) for pulse, _, deepspeed in by_rate.values()]
    reason = (
        f"No full cause is known. A slow network does not explain it: links of {min(by_rate):g} to {max(by_rate):g} "
        f"GB/s give {span(over_ideal, '×')}, and the paper states 19 GB/s. Over ZeRO-2 with DeepSpeed's defaults, "
        f"which send more and overlap nothing, those links give {span(over_deepspeed, '×')}."
    )
    figure = speed_up_figure(case_of(cases, "910A", UVIT), "zero2", Kind.PREDICTED)
    return replace(figure, name=f"910A, {UVIT}, over ZeRO-2", tolerance=HEADLINE, reason=reason)


def page(simulator: Simulator, cases: list[Case], claim: Figure) -> Page:
    calibrated = [simulated_case(simulator, case.row, calibrated_speed(simulator, case)) for case in cases]
    before, after = speed_up_figures(cases, Kind.PREDICTED), speed_up_figures(calibrated, Kind.CALIBRATED)
    compute = [compute_figure(case) for case in calibrated if case.row.cluster == "V100"]
    speeds = {name: [case.speed for case in calibrated if case.row.cluster == name] for name in ("V100", "910A")}
    behind = sum(case.speed_up("zero2") < 1 - TIE for case in calibrated)
    all_fit = all(fits(*case.results.values()) for case in cases + calibrated)
    rates = rate_figures(cases, Kind.PREDICTED)
    return Page(
        "throughput",
        "PULSE's throughput table",
        f"As predicted, {tally(rates)} throughputs and {tally(before)} speed-ups are within {THROUGHPUT:.0%}. After a "
        f"calibration, {tally(after)} speed-ups are.",
        [
            "Each row runs on its [identified settings](settings.md) (`table.yaml`). A cell holds the simulated figure "
            f"and, in brackets, the published one. A **bold** figure is not reached: it is over {THROUGHPUT:.0%} off. "
            + ("Every plan fits in memory." if all_fit else "With †, a plan does not fit, and is timed as if it did."),
            "## Predicted",
            "These come from the presets of the paper's hardware, with nothing fitted to the paper.",
            rates_table(cases, Kind.PREDICTED),
            speed_ups_table(cases, Kind.PREDICTED),
            "The paper's introduction places its 2.3× on the 910A, where only U-ViT over ZeRO-2 has that ratio "
            "(`zero2.yaml`):",
            figure_table([claim]),
            "## Calibrated",
            "Here one factor per row scales the GPU's arithmetic and memory bandwidth until PULSE has its published "
            "throughput. No baseline enters it, and links and kernel overheads stay as they are. PULSE's column is "
            "therefore no evidence, and the others are weaker evidence than the predictions above.",
            table(["Row", "Factor on compute speed"], [[case.row.name, times(case.speed)] for case in calibrated]),
            rates_table(calibrated, Kind.CALIBRATED),
            speed_ups_table(calibrated, Kind.CALIBRATED),
            "The calibration does not see PULSE's compute time per sample on the first GPU. So that "
            "figure checks how an iteration divides into compute and waiting:",
            figure_table(compute),
            "## Why figures are missed",
            "These reasons are likely ones, and none is proved.",
            bullets(
                f"The 910A runs need a compute speed of {span(speeds['910A'], '×')} the preset's, against "
                f"{span(speeds['V100'], '×')} on V100. They were far slower than the data sheet allows, and PULSE's "
                "row alone cannot tell slow compute from slow links. If the links were slow too, the baselines would "
                "lose more than they do here.",
                "On the transformers, [the baselines' bytes](traffic.md) are not all explained, so the paper may have "
                "run some of them with other settings. Where the bytes agree, its baselines still lost more time than "
                "those bytes take at the stated rates.",
                f"After calibration ZeRO-2 beats PULSE in {behind} of {len(cases)} rows, and in none of the paper's. "
                "The simulated ZeRO-2 overlaps its reductions with the backward, which the paper's may not have done.",
            ),
        ],
        [
            *rates,
            *before,
            claim,
            *rate_figures(calibrated, Kind.CALIBRATED),
            *after,
            *compute,
        ],
    )
