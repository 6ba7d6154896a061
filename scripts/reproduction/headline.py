"""PULSE's headline speed-up, and on what it depends. Nothing is calibrated."""

# The page is typeset with multiplication signs.
# ruff: noqa: RUF001

import math
from dataclasses import dataclass

from reproduction.cases import DEEPEST, SD2, STRATEGIES, UNKNOWN_SHAPE, Case, marked
from reproduction.charts import rate_chart
from reproduction.page import HEADLINE, Figure, Figures, Heading, Section, Table, quantity, some_of, span, tally
from reproduction.simulator import Keys, Result, Simulator, fits, grouped, speed_up

CLAIM = 2.3
# The rows of the paper's table that come near the claim, and over which baseline.
CLAIM_ROWS = [("V100", SD2, "1f1b"), ("910A", "U-ViT 2.7B", "zero2")]
GPUS_PER_NODE = 8
FIXED = "the fixed settings"
RESIZED = f"pp {DEEPEST}, and the microbatch that fits there"


@dataclass(frozen=True)
class Claim:
    """Each list of results is PULSE and its baseline."""

    name: str
    figures: list[Figure]
    by_assumption: dict[str, list[Result]]
    by_rate: dict[float, float]

    @property
    def speed_ups(self) -> list[float]:
        return [speed_up(*pair) for pair in self.by_assumption.values()]

    @property
    def fitting_speed_ups(self) -> list[float]:
        return [speed_up(*pair) for pair in self.by_assumption.values() if fits(*pair)]


def claim_figure(case: Case, pair: list[Result]) -> Figure:
    size, baseline = case.keys["microbatch-size"], STRATEGIES[pair[1]["strategy"]]
    name = marked(f"{case.name_with_depth}, microbatches of {size}, over {baseline}", *pair)
    reason = UNKNOWN_SHAPE
    if case.published.model != SD2:
        reason = (
            "The paper gives no batch. ZeRO-2's traffic per iteration is fixed, so the ratio turns on it; see below."
        )
    return Figure(name, CLAIM, speed_up(*pair), "×", HEADLINE, reason)


def simulated_claim(simulator: Simulator, case: Case, baseline: str, deeper: Case | None) -> Claim:
    """`deeper` stands beside a case over 1F1B that does not fit."""
    keys: Keys = case.keys if baseline == "1f1b" else {**case.keys, "strategies": f"pulse,{baseline}"}
    by_assumption = grouped(simulator.sweep("assumptions", keys), "assumption")
    own_nics = simulator.variant_of(str(case.keys["platform"]), nics=GPUS_PER_NODE)
    by_assumption["a link per GPU, not per node"] = [
        row
        for row in simulator.sweep("table", {**case.keys, "platform": own_nics})
        if row["strategy"] in ("pulse", baseline)
    ]
    figures = [claim_figure(case, by_assumption[FIXED])]
    if deeper:
        by_assumption[RESIZED] = [deeper.pulse, deeper.baseline]
        figures.append(claim_figure(deeper, by_assumption[RESIZED]))
    by_rate = {
        float(link.removeprefix("nic*=").removesuffix("GB/s")): speed_up(*pair)
        for link, pair in grouped(simulator.sweep("bandwidth", keys), "link").items()
    }
    return Claim(f"{case.name}, over {STRATEGIES[baseline]}", figures, by_assumption, by_rate)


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


def assumptions_table(claims: list[Claim]) -> Table:
    def cell(claim: Claim, assumption: str) -> str:
        return marked_speed_up(*claim.by_assumption[assumption]) if assumption in claim.by_assumption else ""

    changes = dict.fromkeys(assumption for claim in claims for assumption in claim.by_assumption)
    rows = [[assumption, *(cell(claim, assumption) for claim in claims)] for assumption in changes]
    rows.append(["range", *(span(claim.speed_ups, "×") for claim in claims)])
    fitting = [claim.fitting_speed_ups for claim in claims]
    rows.append(["range of the plans that fit", *(span(values, "×") if values else "none" for values in fitting)])
    return Table(["Assumption", *(claim.name for claim in claims)], rows)


def unet_summary(claims: list[Claim]) -> str:
    fixed = [claim.by_assumption[FIXED] for claim in claims]
    text = (
        f"On the paper's V100s three shapes of SD 2 run {span([speed_up(*pair) for pair in fixed], '×')} as fast as "
        f"under 1F1B at the fixed pp {fixed[0][0]['settings']['pp']}"
    )
    if too_large := sum(not fits(*pair) for pair in fixed):
        text += f", but for {some_of(too_large, len(fixed))} shapes those plans do not fit in memory"
    resized = [claim.by_assumption[RESIZED] for claim in claims if RESIZED in claim.by_assumption]
    if fitting := [speed_up(*pair) for pair in resized if fits(*pair)]:
        text += f". At pp {DEEPEST}, {some_of(len(fitting), len(fixed))} fit and run {span(fitting, '×')} as fast"
    return (
        f"{text}. Over the open assumptions, whether or not the plans fit, the range is "
        f"{span([value for claim in claims for value in claim.speed_ups], '×')}. At the fixed settings the rates "
        f"between nodes that give {CLAIM}× are {', '.join(crossing(claim.by_rate) for claim in claims)}; the paper's "
        "is 10 GB/s."
    )


def section(simulator: Simulator, cases: list[Case], deeper: list[Case]) -> Section:
    deeper_by_name = {case.name: case for case in deeper}
    claims = [
        simulated_claim(simulator, case, baseline, deeper_by_name.get(case.name) if baseline == "1f1b" else None)
        for cluster, model, baseline in CLAIM_ROWS
        for case in cases
        if case.is_row(cluster, model)
    ]
    figures = [figure for claim in claims for figure in claim.figures]
    by_rate = {marked(claim.name, *claim.by_assumption[FIXED]): claim.by_rate for claim in claims}
    curves = {name: list(curve.values()) for name, curve in by_rate.items()}
    *unets, transformer = claims
    return Section(
        f"PULSE's {CLAIM}×",
        f"It is reached in {tally(figures)} rows. {unet_summary(unets)} U-ViT on 910A runs "
        f"{quantity(transformer.figures[0].simulated, '×')} as fast as under ZeRO-2, and "
        f"{span(transformer.speed_ups, '×')} over the assumptions.",
        [
            f'Two rows of the paper\'s table come near its "up to {CLAIM}×". Here they run on the presets of the '
            "paper's hardware, with the table's settings and without its calibration. A row that does not fit in "
            "memory is timed as if it did, and could not be run. Under it stands the same shape at "
            f"pp {DEEPEST}, with the microbatch chosen by the same rule; that depth is not one of the fixed settings.",
            Figures(figures),
            Heading("Over the assumptions that the paper leaves open"),
            "One is changed at a time (`assumptions.yaml`), and the microbatch keeps its size unless the row says "
            "otherwise. With †, at least one of the two plans does not fit in memory.",
            assumptions_table(claims),
            Heading("Against the network's rate"),
            rate_chart("bandwidth", "PULSE's speed-up against the network", list(claims[0].by_rate), curves, CLAIM),
            "At the fixed settings, both strategies are planned afresh at each rate (`bandwidth.yaml`), and the "
            "crossing is interpolated. The paper's rates are 10 GB/s for V100 and 19 GB/s for 910A.",
            Table(["Row", f"Rate that gives {CLAIM}×"], [[name, crossing(curve)] for name, curve in by_rate.items()]),
        ],
    )
