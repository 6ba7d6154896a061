"""The rows of PULSE's throughput table (Sun et al., arXiv 2606.19163), and the settings fixed for them."""

from dataclasses import dataclass, replace

from reproduction.simulator import Keys, Result, SimulationError, Simulator, fits, grouped, largest_fitting

STRATEGIES = {"pulse": "PULSE", "hanayo": "Hanayo", "1f1b": "1F1B", "zero2": "ZeRO-2"}
PLATFORMS = {"V100": "v100-2x8", "910A": "ascend910-8x8"}
SD2 = "SD 2 4.6B"
# By model, the presets that stand for it, each with what sets it apart.
WORKLOADS = {
    "U-ViT 2.7B": {"uvit-2.7b": ""},
    SD2: {"sd2-4.6b-wide": " wide", "sd2-4.6b-resnets": " resnets", "sd2-4.6b-deep": " deep"},
    "Hunyuan 3B": {"hunyuan-3b": ""},
}
DEEPEST = 8
UNKNOWN_SHAPE = "The paper does not give the shape of its enlarged SD 2, and this depends on it."


@dataclass(frozen=True)
class PublishedRow:
    """Samples per second and MiB per sample, in the order of STRATEGIES. `pp` is not published."""

    cluster: str
    model: str
    pp: int
    rates: tuple[float, float, float, float]
    mebibytes: tuple[float, float, float, float]

    def rate(self, strategy: str) -> float:
        return self.rates[list(STRATEGIES).index(strategy)]

    def sent(self, strategy: str) -> float:
        return self.mebibytes[list(STRATEGIES).index(strategy)]

    def speed_up(self, baseline: str) -> float:
        return self.rate("pulse") / self.rate(baseline)

    @property
    def fewer_bytes(self) -> float:
        """Than 1F1B, in percent."""
        return 100 * (1 - self.sent("pulse") / self.sent("1f1b"))


TABLE = [
    PublishedRow("V100", "U-ViT 2.7B", 4, (141.5, 62.8, 79.7, 128.1), (24.19, 294.28, 102.80, 318.08)),
    PublishedRow("V100", SD2, 4, (274.6, 127.6, 114.8, 245.5), (6.71, 117.56, 61.05, 276.48)),
    PublishedRow("V100", "Hunyuan 3B", 8, (13.8, 6.2, 8.6, 11.9), (95.29, 2885.57, 916.64, 2981.18)),
    PublishedRow("910A", "U-ViT 2.7B", 8, (237.8, 72.0, 82.7, 103.0), (28.22, 294.28, 403.13, 248.59)),
    PublishedRow("910A", SD2, 8, (159.1, 58.4, 55.4, 141.5), (9.28, 117.56, 58.97, 216.15)),
    PublishedRow("910A", "Hunyuan 3B", 8, (5.4, 4.0, 4.0, 3.5), (95.29, 4385.47, 916.64, 4385.47)),
]


def published_row(cluster: str, model: str) -> PublishedRow:
    return next(row for row in TABLE if (row.cluster, row.model) == (cluster, model))


@dataclass(frozen=True)
class Case:
    """A row with one shape of its model. `pulse` and `baseline` (1F1B) ran on the preset, without calibration."""

    name: str
    published: PublishedRow
    keys: Keys
    pulse: Result
    baseline: Result

    @property
    def name_with_depth(self) -> str:
        return f"{self.name}, pp {self.published.pp}"

    def is_row(self, cluster: str, model: str) -> bool:
        return (self.published.cluster, self.published.model) == (cluster, model)


def sized_case(simulator: Simulator, row: PublishedRow, workload: str) -> Case:
    name = f"{row.cluster}, {row.model}{WORKLOADS[row.model][workload]}"
    keys: Keys = {"workload": workload, "platform": PLATFORMS[row.cluster], "pp": row.pp, "microbatches": row.pp}
    rows = simulator.sweep("sizes", keys)
    # Where no size fits, sharding only picks the size: the case itself runs unsharded.
    fitting = largest_fitting(rows) or largest_fitting(simulator.sweep("sizes", {**keys, "sharding": "optimizer"}))
    if fitting is None:
        raise SimulationError(f"no microbatch fits {name}, even with a sharded optimizer")
    size = fitting[0]["point"]["microbatch-size"]
    pulse, baseline = grouped(rows, "microbatch-size")[size]
    return Case(name, row, {**keys, "microbatch-size": int(size)}, pulse, baseline)


def sized_cases(simulator: Simulator) -> list[Case]:
    return [sized_case(simulator, row, workload) for row in TABLE for workload in WORKLOADS[row.model]]


def deeper_cases(simulator: Simulator, cases: list[Case]) -> list[Case]:
    """Each case that does not fit, again at the deepest pp and with its microbatch chosen by the same rule."""
    return [
        sized_case(simulator, replace(case.published, pp=DEEPEST), str(case.keys["workload"]))
        for case in cases
        if not fits(case.pulse, case.baseline) and case.published.pp < DEEPEST
    ]


def marked(name: str, *rows: Result) -> str:
    return name if fits(*rows) else f"{name} (does not fit)"
