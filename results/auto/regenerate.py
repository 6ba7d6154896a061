#!/usr/bin/env python3
"""Sets `auto` beside `pulse`, with and without each of its ideas, in README.md here. --check fails if that is stale."""

import argparse
import itertools
import json
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from os import cpu_count
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
WORKLOADS = ["sd21", "sdxl", "hunyuan-dit", "uvit-h"]
DEPTHS = [4, 8]
PLATFORMS = ["v100-2x8", "a100-2x8-ethernet"]
UNSPLIT = "auto:without=split-backward"
ABLATIONS = {
    UNSPLIT: "Filling idle time with weight gradients",
    "auto:without=device-balance": "Moving cuts to balance devices; stages are balanced instead",
    "auto:without=free-placement": "Any placement; it searches one fold only",
    "auto:skips=relay": "Sending skips directly",
    "auto:without=link-costs": "Knowing the links' speeds while it searches",
    "auto:sharding=none": "Sharding the optimizer",
    "auto:recompute=none": "Adaptive recomputation",
    f"{UNSPLIT}:sharding=none": "Both the split backward and sharding",
}


@dataclass(frozen=True)
class Case:
    """One setting, with its results by label."""

    name: str
    size: int
    results: dict[str, Any]

    def rate(self, label: str) -> float:
        return float(self.results[label]["samples_per_second"])

    def gain(self, label: str) -> float:
        return self.rate(label) / self.rate("pulse")

    def ceiling(self) -> float:
        pulse = self.results["pulse"]
        return float(pulse["iteration_seconds"] / pulse["lower_bound_seconds"])


def run_case(program: Path, setting: tuple[str, int, str]) -> Case:
    workload, pp, platform = setting

    def compare(size: int, labels: list[str]) -> dict[str, Any]:
        flags = {"workload": workload, "platform": platform, "pp": pp, "microbatches": pp, "microbatch-size": size}
        words = [f"--{name}={value}" for name, value in flags.items()]
        output = subprocess.check_output([program, "compare", *words, "--strategies", ",".join(labels), "--json"])
        return dict(zip(labels, json.loads(output)["results"], strict=True))

    name = f"{workload} | {pp} | {platform}"
    for size in (4, 3, 2, 1):
        pulse = compare(size, ["pulse"])["pulse"]
        # An order that fits only by holding less would be a weak baseline.
        if pulse["status"] != "ok" or any("holds fewer" in note for note in pulse["planning_notes"]):
            continue
        results = compare(size, ["pulse", "auto", *ABLATIONS])
        if unfit := [label for label, result in results.items() if result["status"] != "ok"]:
            raise SystemExit(f"{name}: pulse fits, but not {', '.join(unfit)}")
        return Case(name, size, results)
    raise SystemExit(f"{name}: pulse fits at no microbatch size")


def study_page(cases: list[Case]) -> str:
    def mean(label: str) -> float:
        return statistics.geometric_mean(case.gain(label) for case in cases)

    settings = "\n".join(
        f"| {case.name} | {case.size} | {case.rate('pulse'):.1f} | {case.rate('auto'):.1f} | {case.gain('auto'):.2f} "
        f"| {case.gain(UNSPLIT):.2f} | {case.ceiling():.2f} | {len(case.results['auto']['stages'])} |"
        for case in cases
    )
    ideas = "\n".join(
        f"| {idea} | `{label}` | {mean(label):.3f} | {mean('auto') / mean(label) - 1:+.1%} "
        f"| {max(case.rate('auto') / case.rate(label) for case in cases) - 1:+.1%} |"
        for label, idea in ABLATIONS.items()
    )
    return f"""# `auto` against `pulse`

Written by `results/auto/regenerate.py`; every figure is simulated. Over {len(cases)} settings, `auto` has
**{mean("auto"):.2f} times** the throughput of `pulse` in geometric mean, and **{mean(UNSPLIT):.2f} times** without
splitting the backward. The lower bound allows at most {statistics.geometric_mean(c.ceiling() for c in cases):.2f}.

Each setting has pp microbatches, of the largest size up to 4 at which `pulse` fits, and every other flag at its
default. So few microbatches leave a long warm-up and ending, where much of the gain lies. Expect less with more.

| Workload | pp | Platform | Size | `pulse`, samples/s | `auto`, samples/s | Ratio | Unsplit | At the bound | Stages |
|---|--:|---|--:|--:|--:|--:|--:|--:|--:|
{settings}

## What each idea contributes

Each row leaves an idea out and keeps the rest. Ideas stand in for each other, and `auto` can still fall back on a
named strategy, so the rows do not add up to the whole gain. The search is a heuristic: read a difference of under
1% as none. Recomputation has little to do here, since every setting fits `pulse` without it.

| Left out | Strategy | Ratio to `pulse` | The idea adds, in the mean | At most |
|---|---|--:|--:|--:|
| Nothing | `auto` | {mean("auto"):.3f} | | |
{ideas}
"""


if __name__ == "__main__":
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("--check", action="store_true")
    flags.add_argument("--program", type=Path, default=HERE.parents[1] / "build/bubblesim")
    given = flags.parse_args()
    if not given.program.is_file():
        flags.error(f"no program at {given.program}; scripts/run --version builds it")
    with ThreadPoolExecutor(cpu_count()) as pool:
        grid = itertools.product(WORKLOADS, DEPTHS, PLATFORMS)
        fresh = study_page(list(pool.map(partial(run_case, given.program.resolve()), grid)))
    if not given.check:
        (HERE / "README.md").write_text(fresh, encoding="utf-8")
    elif (HERE / "README.md").read_text(encoding="utf-8") != fresh:
        raise SystemExit("results/auto/README.md is out of date; run results/auto/regenerate.py")
