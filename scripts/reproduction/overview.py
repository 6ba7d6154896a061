"""The first page, which says whether the headline figures are true."""

from dataclasses import replace

from reproduction import adapipe, hybridiff, traffic
from reproduction.cases import HUNYUAN, SD2, Case, case_of
from reproduction.charts import Bar, Panel, bar_chart
from reproduction.figures import Figure, quantity, times
from reproduction.page import Page, bullets, table, verdict
from reproduction.simulator import fewer_bytes, speed_up
from reproduction.speed_up import HEAVY_LAMBDA, LOOSE_FOLD, SpeedUp


def claims_table(claims: list[tuple[str, str, Figure]]) -> str:
    """Each claim has a name, the page with its detail, and its figure."""
    rows = [
        [f"[{name}]({page}.md)", figure.published_text, figure.simulated_text, figure.kind.value, verdict(figure)]
        for name, page, figure in claims
    ]
    return table(["Claim", "Published", "Simulated", "Kind", "Verdict"], rows, "lrrll")


def reasons(claims: list[tuple[str, str, Figure]]) -> str:
    return bullets(*(f"**{name}.** {figure.reason}" for name, _, figure in claims if not figure.reached))


def chart(study: SpeedUp, reductions: dict[str, Figure]) -> str:
    savings = []
    for model, figure in reductions.items():
        savings += [Bar(f"{model}, published", figure.published, True), Bar(f"{model}, simulated", figure.simulated)]
    speed_ups = [
        Bar("Paper's 1F1B, published", study.figure.published, True),
        Bar("Paper's 1F1B, simulated", study.over("paper")),
        Bar("The same on free links", study.over("paper", True)),
        Bar("Balanced 1F1B", study.over("balanced")),
        Bar("Balanced, direct sends", study.over("direct")),
    ]
    return bar_chart(
        [
            Panel("The 2.3×, by baseline", "PULSE's throughput over the baseline's", "×", speed_ups, mark=1),
            Panel("The 89%, by model", "Fewer bytes than the paper's 1F1B (%)", "%", savings),
        ]
    )


def named(page: Page, name: str) -> Figure:
    return next(figure for figure in page.figures if figure.name == name)


def page(cases: list[Case], study: SpeedUp, zero2_claim: Figure, details: list[Page]) -> Page:
    hunyuan, sd2 = (traffic.reduction(case_of(cases, "V100", model)) for model in (HUNYUAN, SD2))
    heavy = study.by_assumption[HEAVY_LAMBDA]
    trade = f"{HEAVY_LAMBDA} gives {quantity(fewer_bytes(*heavy), '%')}, at a speed-up of {times(speed_up(*heavy))}."
    sd2 = replace(sd2, reason=f"{sd2.reason} {trade}")
    pages = {page.name: page for page in details}
    headlines = [
        ("2.3× the throughput of 1F1B: SD 2 on V100", "speed-up", study.figure),
        ("2.3× the throughput of ZeRO-2: U-ViT on 910A", "throughput", zero2_claim),
        ("89% less traffic: SD 2", "traffic", sd2),
        ("89% less traffic: Hunyuan", "traffic", hunyuan),
    ]
    others = [
        ("AdaPipe's best speed-up", "adapipe", named(pages["adapipe"], adapipe.BEST)),
        ("AdaPipe's one fully given run", "adapipe", named(pages["adapipe"], adapipe.GIVEN_RUN)),
        ("Hybridiff's speed-up on SDXL", "hybridiff", named(pages["hybridiff"], hybridiff.CLAIM)),
    ]
    comes_out = {True: "comes out", False: "does not come out"}
    return Page(
        "README",
        "Are PULSE's 89% and 2.3× true?",
        "",
        [
            f"**The 2.3× over 1F1B {comes_out[study.figure.reached]} on the paper's SD 2 without calibration, mostly "
            f"through that baseline's {study.main_cause}.** Against a 1F1B with stages of equal time and direct "
            f"sends, {study.remainder_text}. The paper's other 2.3×, over ZeRO-2 on Ascend 910A, "
            f"{comes_out[zero2_claim.reached]}. **The 89% {comes_out[sd2.reached]} on SD 2**, where PULSE sends "
            f"{sd2.simulated_text} fewer bytes. It {comes_out[hunyuan.reached]} on Hunyuan-DiT, but that model's "
            "shape was worked out from those very bytes.",
            claims_table(headlines),
            "![PULSE's speed-up over several baselines, and its saving in bytes](charts/headlines.svg)\n",
            f"Over [the assumptions that were tried](speed-up.md), the speed-up on SD 2 is {study.assumed_range}, so "
            "any closer agreement is chance. These pages cut the model by the paper's strict rule, under which every "
            "skip joins two mirrored stages; bubblesim's default `pulse` is looser, and gives "
            f"{times(speed_up(*study.by_assumption[LOOSE_FOLD]))}. This is what is known of the misses:",
            reasons(headlines),
            "## The other papers",
            claims_table(others),
            reasons(others),
            "## Three kinds of figure",
            bullets(
                "An **identified** figure was used to work out a setting that the paper leaves out. Its agreement "
                "shows that the setting is consistent with the paper, and is no test of the simulator.",
                "A **predicted** figure follows from those settings and the presets, with nothing fitted to it.",
                "A **calibrated** figure follows a fit of the GPU's speed to PULSE's own throughput. Only the second "
                "half of [the throughput table](throughput.md) has these.",
            ),
            "## The details",
            table(
                ["Page", "What it shows"], [[f"[{each.title}]({each.name}.md)", each.summary] for each in details], "ll"
            ),
            "`scripts/reproduce` writes these pages from the sweeps in [studies](studies). "
            "[docs/papers.md](../../docs/papers.md) gives the sources and the rules.",
        ],
        charts={"headlines.svg": chart(study, {"SD 2": sd2, "Hunyuan": hunyuan})},
    )
