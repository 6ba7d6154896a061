#!/usr/bin/env python3
"""Writes README.md beside this script from the sweep's results.json. With --check, fails if it is out of date."""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
Result = dict[str, Any]


@dataclass(frozen=True)
class Rate:
    """The sweep's results at one rate of the network, by the names of its strategies."""

    gigabits: float
    results: dict[str, Result]

    def lead(self, name: str) -> float:
        """Over the best data-parallel plan."""
        return float(self.results[name]["samples_per_second"] / self.results["data parallel"]["samples_per_second"] - 1)

    @property
    def tie_margin(self) -> float:
        return float(self.results["data parallel"]["tie_margin"])

    def row(self) -> str:
        cells = [f"{self.gigabits:g}"]
        for name in ("data parallel", "1f1b at pp 4", "pulse at pp 4", "best of all"):
            result = self.results[name]
            plan = f" (`{result['strategy']}`)" if name in ("data parallel", "best of all") else ""
            alone = ", one node" if result["inter_node_bytes"] == 0 else ""
            cells.append(f"{result['samples_per_second']:.1f}{plan}{alone}")
        return f"| {' | '.join(cells)} | {self.lead('best of all'):.0%} |"


def read_rates() -> list[Rate]:
    rates: dict[float, Rate] = {}
    for result in json.loads((FOLDER / "results.json").read_text(encoding="utf-8"))["results"]:
        gigabits = float(result["point"]["link"].removeprefix("nic*=").removesuffix("Gbps"))
        rates.setdefault(gigabits, Rate(gigabits, {})).results[result["point"]["strategy"]] = result
    return [rates[gigabits] for gigabits in sorted(rates)]


def verdict(rates: list[Rate], name: str, subject: str) -> str:
    paying = [rate for rate in rates if rate.lead(name) > rate.tie_margin]
    if not paying:
        return f"{subject} never beats data parallelism."
    best = max(paying, key=lambda rate: rate.lead(name))
    faster = [rate.gigabits for rate in rates if rate.gigabits > paying[-1].gigabits]
    end = f"stops paying **between {paying[-1].gigabits:g} and {faster[0]:g} Gb/s**" if faster else "pays to the end"
    return f"{subject} leads by at most **{best.lead(name):.0%}**, at {best.gigabits:g} Gb/s, and {end}."


def page(rates: list[Rate]) -> str:
    rows = "\n".join(rate.row() for rate in rates)
    return f"""# When does a pipeline pay?

This study trains SDXL at a global batch of 256 on two nodes of eight A100s, with one link between the nodes. Every
cell is tuned afresh at its rate, and a lead of up to {rates[0].tie_margin:.0%} counts as a tie. `scripts/regenerate`
writes this page from [study.yaml](study.yaml), and all figures are simulated.

- {verdict(rates, "best of all", "The best pipeline")}
- {verdict(rates, "pulse at pp 4", "PULSE at pp 4")}
- {verdict(rates, "1f1b at pp 4", "Plain 1F1B at pp 4")}

The table gives samples per second. Where it says "one node", leaving the second node idle is fastest.

| Gb/s | Best data parallelism | `1f1b` at pp 4 | `pulse` at pp 4 | Best of all | Its lead |
|--:|--:|--:|--:|--:|--:|
{rows}

Data parallelism sends the gradients once an iteration whatever the batch, and a pipeline sends activations for every
sample. A smaller batch therefore moves these rates up.
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    text = page(read_rates())
    target = FOLDER / "README.md"
    if not parser.parse_args().check:
        target.write_text(text, encoding="utf-8")
    elif target.read_text(encoding="utf-8") != text:
        print(f"{target} is out of date; run results/bandwidth/regenerate.py", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
