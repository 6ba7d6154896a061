#!/usr/bin/env python3
"""Writes README.md beside this script from `bubblesim infer`. With --check, fails if that page is out of date."""

# The page is typeset with multiplication and minus signs.
# ruff: noqa: RUF001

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
Result = dict[str, Any]


@dataclass(frozen=True)
class Row:
    """A strategy, with the seconds and GiB sent that Jung et al. (arXiv 2602.21760) measured, where they did."""

    strategy: str
    seconds: float | None = None
    gibibytes: float | None = None


HEADLINE = 2.31
TABLES = {
    "sdxl": [
        Row("single", 16.49),
        Row("cfg", 9.24),
        Row("hybrid-cfg", 7.12, 0.516),
        Row("hybrid-cfg:split-steps=10", 6.89),
        Row("hybrid-cfg:split-steps=20", 6.44),
        Row("hybrid-cfg:split-steps=30", 5.94),
        Row("asyncdiff:warmup=9", 12.54, 9.830),
        Row("distrifusion", 13.53, 0.525),
        Row("distrifusion:cfg-split=off"),
    ],
    "sd3": [
        Row("single", 19.36),
        Row("cfg"),
        Row("hybrid-cfg", 9.33, 0.189),
        Row("asyncdiff:warmup=1", 9.82, 1.290),
        Row("distrifusion:cfg-split=off"),
        Row("pipefusion"),
        Row("ulysses"),
    ],
}


def infer(program: Path, workload: str, strategies: list[str]) -> list[Result]:
    command = [str(program), "infer", "--workload", workload, "--platform", "rtx3090-2", "--steps", str(STEPS)]
    command += ["--strategies", ",".join(strategies), "--json"]
    results: list[Result] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["results"]
    return results


def cell(value: float | None, digits: int, unit: str = "") -> str:
    return "" if value is None else f"{value:.{digits}f}{unit}"


def published(workload: str, strategy: str) -> float:
    return next(row.seconds for row in TABLES[workload] if row.strategy == strategy and row.seconds)


def table(program: Path, workload: str) -> str:
    rows = TABLES[workload]
    lines = [
        "| Strategy | Seconds | Paper | Speed-up | Paper | GiB sent | Paper | Idle | Approximate steps | Peak GiB |",
        "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|",
    ]
    for row, result in zip(rows, infer(program, workload, [row.strategy for row in rows]), strict=True):
        cells = [
            f"`{row.strategy}`",
            cell(result["latency_seconds"], 2),
            cell(row.seconds, 2),
            cell(result["speedup"], 2, "×"),
            cell(published(workload, "single") / row.seconds if row.seconds else None, 2, "×"),
            cell(result["bytes"] / 2**30, 3),
            cell(row.gibibytes, 3),
            cell(100 * result["idle_fraction"], 1, "%"),
            str(result["approximate_steps"]),
            cell(result["peak_memory_bytes"] / 2**30, 1),
        ]
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


def most_allowed(split_steps: int) -> float:
    """Hybridiff's speed-up on free links, where a split step takes half as long as one pass."""
    return 2 * STEPS / (STEPS - split_steps / 2)


def headline_section(program: Path) -> str:
    # With the cap at 0, every step but the first can be split.
    by_k = infer(program, "sdxl", [f"hybrid-cfg:tau-cap=0:split-steps={k}" for k in range(STEPS)])
    needed = next((k for k, result in enumerate(by_k) if result["speedup"] >= HEADLINE), None)
    answer = f"it stays below {HEADLINE}× at every k"
    if needed is not None:
        answer = f"**{HEADLINE}× needs k = {needed}**, which gives {by_k[needed]['speedup']:.2f}×"
    single, split = published("sdxl", "single"), published("sdxl", "cfg")
    saved = (by_k[10]["latency_seconds"] - by_k[30]["latency_seconds"]) / 20
    saved_in_paper = (
        published("sdxl", "hybrid-cfg:split-steps=10") - published("sdxl", "hybrid-cfg:split-steps=30")
    ) / 20
    on_free_links = math.ceil(2 * STEPS * (1 - 2 / HEADLINE))
    return f"""\
The paper reports {HEADLINE}× for SDXL with k = 5 split steps. The simulation gives **{by_k[5]["speedup"]:.2f}×**
there, and {answer}.

- If a batch of two costs two passes and links cost nothing, the method gives 2·steps / (steps − k/2). That is
  {most_allowed(5):.3f}× at k = 5, and first reaches {HEADLINE}× at k = {on_free_links}.
- The paper's own CFG split takes {split} s. Even if five of its steps took no time, that would give
  {single / (split * (STEPS - 5) / STEPS):.2f}×.
- From k = 10 to 30, a split step saves {1000 * saved_in_paper:.0f} ms in the paper and
  {1000 * saved:.0f} ms in the simulation."""


def page(program: Path) -> str:
    return f"""\
# SDXL and SD3 on two RTX 3090s

Simulated latency of one 1024 px image, {STEPS} steps with guidance, on PCIe 3, beside the measurements of Hybridiff
(Jung et al., arXiv 2602.21760). `results/inference/regenerate.py` writes this page from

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
- No discrepancy curve is used, so τ1 is the cap. Where the split steps lie does not change the latency.
- AsyncDiff's warm-ups are inferred from the paper's byte counts.
- The partitioner cuts SDXL once, into a first and a second half, and only the tensors that cross that cut are sent. The
  authors' code cuts it into an inner and an outer half, which exchange 128.6 MB a step. So the simulation sends less.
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
