"""What the benchmark runs."""

from dataclasses import dataclass
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1]
MODELS = {
    "UNet": f"{SCRIPTS}/examples/small-unet",
    "U-ViT": f"{SCRIPTS}/examples/small_uvit.py:build",
    "Waits": f"{SCRIPTS}/slow_link/waiting_model.py:build",
}
STRATEGIES = ("ddp", "1f1b", "zbv", "pulse", "auto")
MICROBATCH_SIZE = 2
TURN_SECONDS = 1.0  # A round repeats a plan for about this long, since one short iteration is mostly noise.


@dataclass(frozen=True)
class Setting:
    model: str
    megabits: int
    ranks: int = 2
    flags: str = "--pp 2"
    global_batch: int = 8
    streams: str = "per-direction"
    remark: str = ""
    strategies: tuple[str, ...] = STRATEGIES


SETTINGS = [
    *(Setting(model, megabits) for model in ("UNet", "U-ViT") for megabits in (50, 200, 10_000)),
    *(
        Setting(model, 50, streams="per-pair", remark="NCCL's stream", strategies=STRATEGIES[1:])
        for model in ("UNet", "U-ViT")
    ),
    Setting("Waits", 50, 4, "--pp 2 --dp 2 --layout dp-inside", 16, remark="2 × 2, messages cross"),
    Setting(
        "Waits",
        50,
        4,
        "--pp 2 --dp 2 --layout pp-inside",
        16,
        remark="2 × 2, gradients cross",
        strategies=STRATEGIES[1:],
    ),
    Setting("Waits", 50, 4, "--pp 4", 16, remark="4 × 1", strategies=STRATEGIES[1:]),
]
