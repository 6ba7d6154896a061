#!/usr/bin/env python3
"""Writes README.md beside this script from `bubblesim infer`. With --check, fails if that page is out of date."""

import argparse
import json
import math
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
STEPS = 50
SDXL_LATENT_BYTES = 4 * 128 * 128 * 2
Result = dict[str, Any]


@dataclass(frozen=True)
class Row:
    """A strategy, with the seconds and GiB sent that Jung et al. (arXiv 2602.21760) measured, where they did.
    `identified` marks a row whose settings were worked out from those bytes."""

    name: str
    strategy: str
    seconds: float | None = None
    gibibytes: float | None = None
    identified: bool = False


HEADLINE = 2.31
CURVE = "discrepancy=flat-curve.txt"
HYBRIDIFF = f"hybrid-cfg:split=inner-outer:{CURVE}"
TABLES = {
    "sdxl": [
        Row("One GPU", "single", 16.49),
        Row("CFG split", "cfg", 9.24),
        Row("Hybridiff", HYBRIDIFF, 7.12, 0.516, identified=True),
        Row("Hybridiff, k = 10", f"{HYBRIDIFF}:split-steps=10", 6.89),
        Row("Hybridiff, k = 20", f"{HYBRIDIFF}:split-steps=20", 6.44),
        Row("Hybridiff, k = 30", f"{HYBRIDIFF}:split-steps=30", 5.94),
        Row("Hybridiff, switched by the cap", "hybrid-cfg:split=inner-outer"),
        Row("The same, balanced cut", "hybrid-cfg"),
        Row("AsyncDiff", "asyncdiff:split=inner-outer:warmup=9", 12.54, 9.830, identified=True),
        Row("The same, balanced cut", "asyncdiff:warmup=9"),
        Row("DistriFusion", "distrifusion", 13.53, 0.525),
        Row("DistriFusion, a patch per GPU", "distrifusion:cfg-split=off"),
    ],
    "sd3": [
        Row("One GPU", "single", 19.36),
        Row("CFG split", "cfg"),
        Row("Hybridiff", "hybrid-cfg", 9.33, 0.189),
        Row("AsyncDiff", "asyncdiff:warmup=1", 9.82, 1.290, identified=True),
        Row("DistriFusion, a patch per GPU", "distrifusion:cfg-split=off"),
        Row("PipeFusion", "pipefusion"),
        Row("Ulysses", "ulysses"),
    ],
}


def infer(program: Path, workload: str, strategies: list[str]) -> list[Result]:
    command = [str(program), "infer", "--workload", workload, "--platform", "rtx3090-2", "--steps", str(STEPS)]
    command += ["--strategies", ",".join(strategies), "--json"]
    finished = subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=FOLDER)
    results: list[Result] = json.loads(finished.stdout)["results"]
    return results


def cell(value: float | None, digits: int, unit: str = "") -> str:
    return "" if value is None else f"{value:.{digits}f}{unit}"


def published(workload: str, strategy: str) -> float:
    return next(row.seconds for row in TABLES[workload] if row.strategy == strategy and row.seconds)


def table(program: Path, workload: str) -> str:
    rows = TABLES[workload]
    lines = [
        "| Run | Seconds | Paper | Speed-up | Paper | GiB sent | Paper | Idle | Approximate steps | Peak GiB "
        "| Strategy |",
        "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|",
    ]
    for row, result in zip(rows, infer(program, workload, [row.strategy for row in rows]), strict=True):
        cells = [
            row.name,
            cell(result["latency_seconds"], 2),
            cell(row.seconds, 2),
            cell(result["speedup"], 2, "×"),
            cell(published(workload, "single") / row.seconds if row.seconds else None, 2, "×"),
            cell(result["bytes"] / 2**30, 3),
            cell(row.gibibytes, 3),
            cell(100 * result["idle_fraction"], 1, "%"),
            str(result["approximate_steps"]),
            cell(result["peak_memory_bytes"] / 2**30, 1),
            f"`{row.strategy}`",
        ]
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


def most_allowed(split_steps: int) -> float:
    """Hybridiff's speed-up on free links, where a split step takes half as long as one pass."""
    return 2 * STEPS / (STEPS - split_steps / 2)


def headline_section(program: Path) -> str:
    # With a window of 1, the curve is flat from step 1 on.
    by_k = infer(program, "sdxl", [f"{HYBRIDIFF}:window=1:split-steps={k}" for k in range(STEPS - 1)])
    needed = next((k for k, result in enumerate(by_k) if result["speedup"] >= HEADLINE), None)
    answer = f"it stays below {HEADLINE}× at every k"
    if needed is not None:
        answer = f"**{HEADLINE}× needs k = {needed}**, which gives {by_k[needed]['speedup']:.2f}×"
    single, split = published("sdxl", "single"), published("sdxl", "cfg")
    saved = (by_k[10]["latency_seconds"] - by_k[30]["latency_seconds"]) / 20
    saved_in_paper = (
        published("sdxl", f"{HYBRIDIFF}:split-steps=10") - published("sdxl", f"{HYBRIDIFF}:split-steps=30")
    ) / 20
    on_free_links = math.ceil(2 * STEPS * (1 - 2 / HEADLINE))
    return f"""\
The paper reports {HEADLINE}× for SDXL with k = 5. The simulation gives **{by_k[5]["speedup"]:.2f}×**
there, and {answer}.

- If a batch of two costs two passes and links cost nothing, the method gives 2·steps / (steps − k/2). That is
  {most_allowed(5):.3f}× at k = 5, and first reaches {HEADLINE}× at k = {on_free_links}.
- The paper's own CFG split takes {split} s. Even if five of its steps took no time, that would give
  {single / (split * (STEPS - 5) / STEPS):.2f}×.
- From k = 10 to 30, a split step saves {1000 * saved_in_paper:.0f} ms in the paper and
  {1000 * saved:.0f} ms in the simulation."""


def page(program: Path) -> str:
    twice = STEPS * SDXL_LATENT_BYTES / 2**30
    return f"""\
# SDXL and SD3 on two RTX 3090s

Simulated latency of one 1024 px image, {STEPS} steps with guidance, on PCIe 3, beside the measurements of Hybridiff
(Jung et al., arXiv 2602.21760). `results/inference/regenerate.py` writes this page by running, in this folder,

    bubblesim infer --workload sdxl --platform rtx3090-2 --steps {STEPS} --strategies STRATEGY,...

[docs/inference.md](../../docs/inference.md) describes the strategies and the columns.

## SDXL

{table(program, "sdxl")}

## SD3

{table(program, "sd3")}

## The published {HEADLINE}×

{headline_section(program)}

## Assumptions

- The simulated times leave out text encoding and decoding. A time that every row shares would lower the speed-ups.
- The paper's discrepancy curves are not at hand. Its SDXL bytes are those of four split steps, which is what k = 5
  gives when the curve sets τ1. `flat-curve.txt` is made up to have that effect; where the split steps lie changes
  neither latency nor bytes. SD3 runs without a curve, so its τ1 is the cap.
- AsyncDiff's warm-ups are inferred from the paper's byte counts.
- The authors' code sends the latent twice in each step, and the simulation once. That is {twice:.3f} GiB more for SDXL.
- The balanced cut makes a first and a second half, and sends only the tensors that cross it. SD3 is cut so in the
  authors' code too.
- With guidance on two GPUs, DistriFusion is the CFG split alone. The paper measures it well behind that split, and
  nothing in the simulation accounts for the difference. `cfg-split=off` gives each GPU a patch instead.
- The paper's speed-ups in the tables are ratios of its seconds, so their last digit may differ from the one it prints.
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=FOLDER.parents[1] / "build" / "bubblesim")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is missing; build it with scripts/run --version")
    text = page(arguments.program.resolve())
    target = FOLDER / "README.md"
    if not arguments.check:
        target.write_text(text, encoding="utf-8")
    elif target.read_text(encoding="utf-8") != text:
        print(f"{target} is out of date; run results/inference/regenerate.py", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
