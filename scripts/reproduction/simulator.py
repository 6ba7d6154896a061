"""Runs bubblesim as users do."""

import json
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]
RESULTS = PROJECT / "results" / "reproduce"
MIB = 2**20

Result = dict[str, Any]
Keys = Mapping[str, str | int]


class SimulationError(Exception):
    """A run gave no figure where the page needs one."""


@dataclass
class Simulator:
    program: Path
    work: Path
    folders: int = 0

    def run(self, *arguments: str) -> str:
        finished = subprocess.run([self.program, *arguments], capture_output=True, encoding="utf-8", check=False)
        if finished.returncode != 0:
            raise SimulationError(f"bubblesim {' '.join(arguments)} failed: {finished.stderr.strip()}")
        return finished.stdout

    def new_folder(self, name: str) -> Path:
        self.folders += 1
        folder = self.work / f"{self.folders:03}-{name}"
        folder.mkdir(parents=True, exist_ok=True)
        if sys.stderr.isatty():
            print(f"{folder.name:30}", end="\r", file=sys.stderr)
        return folder

    def sweep(self, study: str, keys: Keys | None = None) -> list[Result]:
        """The rows of a file in results/reproduce/studies, with `keys` in place of its own top-level values."""
        text = (RESULTS / "studies" / f"{study}.yaml").read_text(encoding="utf-8")
        for key, value in (keys or {}).items():
            text = re.sub(rf"^{key}:.*\n", "", text, flags=re.MULTILINE) + f"{key}: {json.dumps(value)}\n"
        folder = self.new_folder(study)
        (folder / "study.yaml").write_text(text, encoding="utf-8")
        output = self.run("sweep", str(folder / "study.yaml"), "--out", str(folder), "--restart", "--json")
        rows: list[Result] = json.loads(output)["results"]
        for row in rows:
            if row["samples_per_second"] is None:
                raise SimulationError(f"{study}.yaml has no figure for {row['point']}: {row['reason']}")
        return rows

    def parameters(self, workload: str) -> int:
        return int(json.loads(self.run("workload", workload, "--json"))["parameters"])

    def generate(self, *flags: str) -> str:
        """The path of a new platform."""
        path = str(self.new_folder("platform") / "platform.xml")
        self.run("platform", "generate", *flags, "--out", path)
        return path

    def variant_of(self, preset: str, speed: float = 1, nics: int = 1) -> str:
        """A preset of NVSwitch nodes with one NIC each, with its arithmetic and memory `speed` times as fast."""
        platform = json.loads(self.run("platform", preset, "--json"))
        gpu = platform["gpus"][0]
        inside, between = (next(r for r in platform["routes"] if r["same_node"] == same) for same in (True, False))
        profile = self.new_folder("gpu") / "gpu.yaml"
        profile.write_text(
            f"format: 1\nbase: {gpu['profile']}\nspeed: {gpu['peak_flops'] * speed:.0f}\n"
            f"memory_bandwidth: {gpu['memory_bytes_per_second'] * speed:.0f}\n",
            encoding="utf-8",
        )
        return self.generate(
            f"--gpu={profile}",
            f"--nodes={len(platform['nodes'])}",
            f"--gpus-per-node={len(platform['gpus']) // len(platform['nodes'])}",
            "--intra-node=nvswitch",
            f"--intra-rate={inside['bytes_per_second']}",
            f"--intra-latency={inside['latency_seconds']}",
            f"--nics={nics}",
            f"--nic-rate={between['bytes_per_second']}",
            f"--network-latency={between['latency_seconds']}",
        )


def grouped(rows: list[Result], axis: str) -> dict[str, list[Result]]:
    """The rows at each value of an axis, in the study's order."""
    groups: dict[str, list[Result]] = {}
    for row in rows:
        groups.setdefault(row["point"][axis], []).append(row)
    return groups


def fits(*rows: Result) -> bool:
    return all(row["status"] == "ok" for row in rows)


def marked(name: str, *rows: Result) -> str:
    return name if fits(*rows) else f"{name} (does not fit)"


def largest_fitting(rows: list[Result]) -> Result | None:
    """Of rows in ascending order of their microbatch size."""
    if fits(rows[-1]):
        raise SimulationError(f"even the largest size fits at {rows[-1]['point']}; add a larger one to its study")
    return next((row for row in reversed(rows) if fits(row)), None)


def rate(row: Result) -> float:
    return float(row["samples_per_second"])


def speed_up(row: Result, baseline: Result) -> float:
    return rate(row) / rate(baseline)


def first_gpu_milliseconds(row: Result) -> float:
    """Its compute time per sample of the global batch."""
    return float(1000 * row["devices"][0]["busy_seconds"] / row["settings"]["global_batch"])


def sent(row: Result, kind: str = "total") -> float:
    """MiB per sample between stages."""
    return float(row["pipeline_bytes_per_sample"][kind]) / MIB


def fewer_bytes(row: Result, baseline: Result) -> float:
    """In percent."""
    return 100 * (1 - sent(row) / sent(baseline))
