"""The rows of PULSE's throughput table (Sun et al., arXiv 2606.19163), and the settings identified for them."""

from dataclasses import dataclass

from reproduction.simulator import Keys, Result, Simulator, speed_up

STRATEGIES = {"pulse": "PULSE", "hanayo": "Hanayo", "1f1b": "1F1B", "zero2": "ZeRO-2"}
BASELINES = ["1f1b", "hanayo", "zero2"]
PLATFORMS = {"V100": "v100-2x8", "910A": "ascend910-8x8"}
UVIT, SD2, HUNYUAN = "U-ViT 2.7B", "SD 2 4.6B", "Hunyuan 3B"
WORKLOADS = {UVIT: "uvit-2.7b", SD2: "sd2-4.6b", HUNYUAN: "hunyuan-3b"}


@dataclass(frozen=True)
class Row:
    """The settings come from the row's bytes. `rates` (samples/s) and `mebibytes` (per sample) are as published, in
    the order of STRATEGIES."""

    cluster: str
    model: str
    pp: int
    microbatch_size: int
    waves: int
    rates: tuple[float, float, float, float]
    mebibytes: tuple[float, float, float, float]

    @property
    def name(self) -> str:
        return f"{self.cluster}, {self.model}"

    @property
    def keys(self) -> Keys:
        """What sets the row apart in table.yaml."""
        return {
            "workload": WORKLOADS[self.model],
            "context-gradient": self.model == SD2,
            "platform": PLATFORMS[self.cluster],
            "pp": self.pp,
            "microbatches": self.pp,
            "microbatch-size": self.microbatch_size,
            "partition": "unet-blocks" if self.model == SD2 else "blockwise",
            "waves": self.waves,
        }

    def rate(self, strategy: str) -> float:
        return self.rates[list(STRATEGIES).index(strategy)]

    def sent(self, strategy: str) -> float:
        return self.mebibytes[list(STRATEGIES).index(strategy)]

    def speed_up(self, baseline: str) -> float:
        return self.rate("pulse") / self.rate(baseline)


TABLE = [
    Row("V100", UVIT, 4, 16, 2, (141.5, 62.8, 79.7, 128.1), (24.19, 294.28, 102.80, 318.08)),
    Row("V100", SD2, 8, 32, 1, (274.6, 127.6, 114.8, 245.5), (6.71, 117.56, 61.05, 276.48)),
    Row("V100", HUNYUAN, 8, 2, 2, (13.8, 6.2, 8.6, 11.9), (95.29, 2885.57, 916.64, 2981.18)),
    Row("910A", UVIT, 8, 16, 1, (237.8, 72.0, 82.7, 103.0), (28.22, 294.28, 403.13, 248.59)),
    Row("910A", SD2, 8, 32, 1, (159.1, 58.4, 55.4, 141.5), (9.28, 117.56, 58.97, 216.15)),
    Row("910A", HUNYUAN, 8, 1, 2, (5.4, 4.0, 4.0, 3.5), (95.29, 4385.47, 916.64, 4385.47)),
]


@dataclass(frozen=True)
class Case:
    """A row and its results by strategy, on GPUs whose compute is `speed` times the preset's."""

    row: Row
    results: dict[str, Result]
    speed: float = 1

    def speed_up(self, baseline: str) -> float:
        return speed_up(self.results["pulse"], self.results[baseline])


def simulated_case(simulator: Simulator, row: Row, speed: float = 1) -> Case:
    preset = PLATFORMS[row.cluster]
    platform = preset if speed == 1 else simulator.variant_of(preset, speed)
    results = simulator.sweep("table", {**row.keys, "platform": platform})
    return Case(row, {result["strategy"]: result for result in results}, speed)


def case_of(cases: list[Case], cluster: str, model: str) -> Case:
    return next(case for case in cases if (case.row.cluster, case.row.model) == (cluster, model))
