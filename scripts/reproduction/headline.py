"""PULSE's headline speed-up: on what it depends, and what remains against a better baseline. Nothing is calibrated."""

# The page is typeset with multiplication signs.
# ruff: noqa: RUF001

import math
from dataclasses import dataclass

from reproduction.cases import SD2, STRATEGIES, UNKNOWN_SHAPE, Case
from reproduction.charts import COLOURS, PUBLISHED, bar_chart, rate_chart
from reproduction.page import HEADLINE, Figure, Figures, Heading, Section, Table, quantity, span, tally
from reproduction.simulator import Keys, Result, Simulator, fewer_bytes, fits, grouped, speed_up

CLAIM = 2.3
# The rows of the paper's table that come near the claim, and over which baseline.
CLAIM_ROWS = [("V100", SD2, "1f1b"), ("910A", "U-ViT 2.7B", "zero2")]
GPUS_PER_NODE = 8
FIXED = "the fixed settings"


@dataclass(frozen=True)
class Claim:
    """Each list of results is PULSE and its baseline."""

    name: str
    figure: Figure
    by_assumption: dict[str, list[Result]]
    by_rate: dict[float, float]

    @property
    def speed_ups(self) -> list[float]:
        return [speed_up(*pair) for pair in self.by_assumption.values()]


def simulated_claim(simulator: Simulator, case: Case, baseline: str) -> Claim:
    keys: Keys = case.keys if baseline == "1f1b" else {**case.keys, "strategies": f"pulse,{baseline}"}
    by_assumption = grouped(simulator.sweep("assumptions", keys), "assumption")
    own_nics = simulator.variant_of(str(case.keys["platform"]), nics=GPUS_PER_NODE)
    by_assumption["a link per GPU, not per node"] = [
        row
        for row in simulator.sweep("table", {**case.keys, "platform": own_nics})
        if row["strategy"] in ("pulse", baseline)
    ]
    by_rate = {
        float(link.removeprefix("nic*=").removesuffix("GB/s")): speed_up(*pair)
        for link, pair in grouped(simulator.sweep("bandwidth", keys), "link").items()
    }
    name = f"{case.name}, over {STRATEGIES[baseline]}"
    reason = UNKNOWN_SHAPE
    if case.published.model != SD2:
        reason = "The paper gives no batch. ZeRO-2's cost per iteration is fixed, so the ratio turns on it; see below."
    fixed = by_assumption[FIXED]
    figure = Figure(name if fits(*fixed) else f"{name} (does not fit)", CLAIM, speed_up(*fixed), "×", HEADLINE, reason)
    return Claim(name, figure, by_assumption, by_rate)


def crossing(by_rate: dict[float, float]) -> str:
    """The highest rate at which the speed-up is the claimed one, interpolated on logarithmic axes."""
    rates = sorted(by_rate)
    reaching = [index for index, rate in enumerate(rates) if by_rate[rate] >= CLAIM]
    if not reaching:
        return f"not even at {rates[0]:g} GB/s"
    if reaching[-1] == len(rates) - 1:
        return f"still at {rates[-1]:g} GB/s"
    slow, fast = rates[reaching[-1] : reaching[-1] + 2]
    share = math.log(by_rate[slow] / CLAIM) / math.log(by_rate[slow] / by_rate[fast])
    return f"{slow * (fast / slow) ** share:.1f} GB/s"


def marked_speed_up(row: Result, baseline: Result) -> str:
    return quantity(speed_up(row, baseline), "×") + ("" if fits(row, baseline) else " †")


def speed_up_section(simulator: Simulator, cases: list[Case]) -> Section:
    claims = [
        simulated_claim(simulator, case, baseline)
        for cluster, model, baseline in CLAIM_ROWS
        for case in cases
        if case.is_row(cluster, model)
    ]
    names = [claim.name for claim in claims]
    rows = [
        [assumption, *(marked_speed_up(*claim.by_assumption[assumption]) for claim in claims)]
        for assumption in claims[0].by_assumption
    ]
    rows.append(["range", *(span(claim.speed_ups, "×") for claim in claims)])
    curves = {claim.name: list(claim.by_rate.values()) for claim in claims}
    *unets, transformer = claims
    too_large = sum(not fits(*claim.by_assumption[FIXED]) for claim in unets)
    caveat = f" For {too_large} of the shapes a plan does not fit in memory at the fixed settings." if too_large else ""
    return Section(
        f"PULSE's {CLAIM}×",
        f"It is reached in {tally([claim.figure for claim in claims])} rows. "
        f"On the paper's V100s three shapes of SD 2 run {span([claim.figure.simulated for claim in unets], '×')} as "
        f"fast as under 1F1B, and {span([value for claim in unets for value in claim.speed_ups], '×')} over the open "
        f"assumptions. The rates between nodes that give {CLAIM}× are "
        f"{', '.join(crossing(claim.by_rate) for claim in unets)}; the paper's is 10 GB/s.{caveat} "
        "U-ViT on 910A runs "
        f"{quantity(transformer.figure.simulated, '×')} as fast as under ZeRO-2, and "
        f"{span(transformer.speed_ups, '×')} over the assumptions.",
        [
            f'Two rows of the paper\'s table come near its "up to {CLAIM}×". Here they run on the presets of the '
            "paper's hardware, with the table's settings and without its calibration.",
            Figures([claim.figure for claim in claims]),
            Heading("Over the assumptions that the paper leaves open"),
            "One is changed at a time (`assumptions.yaml`). With †, one of the two plans does not fit in memory.",
            Table(["Assumption", *names], rows),
            Heading("Against the network's rate"),
            rate_chart("bandwidth", "PULSE's speed-up against the network", list(claims[0].by_rate), curves, CLAIM),
            "Both strategies are planned afresh at each rate (`bandwidth.yaml`), and the crossing is interpolated. The "
            "paper's rates are 10 GB/s for V100 and 19 GB/s for 910A.",
            Table(["Row", f"Rate that gives {CLAIM}×"], [[claim.name, crossing(claim.by_rate)] for claim in claims]),
        ],
    )


def gains_text(pairs: list[tuple[Result, Result]]) -> str:
    savings, speed_ups = [fewer_bytes(*pair) for pair in pairs], [speed_up(*pair) for pair in pairs]
    return f"sends {span(savings, '%')} fewer bytes and runs {span(speed_ups, '×')} as fast"


def fair_section(simulator: Simulator, cases: list[Case]) -> Section:
    runs = {case.name: {row["point"]["strategy"]: row for row in simulator.sweep("fair", case.keys)} for case in cases}
    before = {name: (run["pulse"], run["as in the paper"]) for name, run in runs.items()}
    after = {name: (run["pulse overlapped"], run["direct"]) for name, run in runs.items()}
    rows = [
        [
            name,
            quantity(fewer_bytes(*before[name]), "%"),
            quantity(fewer_bytes(*after[name]), "%"),
            *(marked_speed_up(run["pulse"], run[step]) for step in ("as in the paper", "balanced")),
            *(marked_speed_up(run["pulse overlapped"], run[step]) for step in ("overlapped", "direct")),
        ]
        for name, run in runs.items()
    ]
    head = ["Row", "Fewer bytes: paper's 1F1B", "better 1F1B", "Speed-up: paper's 1F1B", "balanced", "and overlapped"]
    series = {"over the paper's 1F1B": PUBLISHED, "over balanced, direct, overlapped": COLOURS[0]}
    groups = {name: [speed_up(*before[name]), speed_up(*after[name])] for name in runs}
    return Section(
        "PULSE against a better 1F1B",
        f"Against the paper's 1F1B, PULSE {gains_text(list(before.values()))}. Against a balanced one with direct, "
        f"overlapped sends, it {gains_text(list(after.values()))}.",
        [
            "The paper's 1F1B is cut block-wise, passes every skip through every stage, and waits for each transfer. "
            "Here it is improved in three steps (`fair.yaml`): stages of equal time, transfers that overlap with "
            "compute, and skips sent straight to their consumer. From step two, PULSE's transfers overlap too. The "
            "paper has no such baseline, so all these figures are simulated, without calibration.",
            bar_chart("fair", "PULSE's simulated speed-up", series, groups, "×"),
            Table([*head, "and direct"], rows),
            "With †, one of the two plans does not fit in memory.",
        ],
    )
