"""Fits kernels, collectives and stacks, each from its start in results/validation/starts."""

import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from calibration.program import PROJECT, VALIDATION, Program, Run

STARTS = VALIDATION / "starts"
# The default. Every other stack takes from it what its own runs cannot tell.
BASE = "pytorch"
# The constants that a stack may move, if not any eight. xDiT and CUDA graphs run the default's own kernels.
CHOSEN = {
    BASE: "kernel_factor,pointwise_factor,convolution_factor,attention_factor,backward_factor,"
    "launch_time,adapter_launches,optimizer_passes",
    "cuda-graphs": "overlap_slowdown",
    "xdit": "launch_time,collective_launches,overlap_slowdown",
}
HARDWARE = {"kernels": ["matmul.csv", "attention.csv"], "collectives": ["collectives.csv"]}
STACKS = [BASE, *sorted({path.stem for path in STARTS.glob("*.yaml")} - {BASE, *HARDWARE})]


def fit_hardware(program: Program, name: str, folder: Path) -> None:
    """Writes platforms/NAME.yaml. `folder` is for scratch."""
    (folder / name).mkdir()
    for table in HARDWARE[name]:
        shutil.copy(VALIDATION / "kernels" / table, folder / name)
    out = PROJECT / "platforms" / f"{name}.yaml"
    program.answer("calibrate", folder / name, "--stack", STARTS / f"{name}.yaml", "--afresh", "--out", out)


def fit_stacks(program: Program, stack_of: Mapping[Run, str], names: Collection[str], folder: Path) -> None:
    """Fits the stacks of `names` to those runs, into `folder`. The base must be among them, or be there already."""
    for name in STACKS:
        if name not in names:
            continue
        start, out = STARTS / f"{name}.yaml", folder / f"{name}.yaml"
        shutil.copy(start, out)
        flags = (["--constants", CHOSEN[name]] if name in CHOSEN else []) + (["--afresh"] if name == BASE else [])
        if runs := [run for run, stack in stack_of.items() if stack == name]:
            program.calibrate(runs, "--stack", start, "--stacks", folder, "--out", out, *flags)
