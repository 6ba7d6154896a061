"""Trains small models between two network namespaces, and compares the times with bubblesim's predictions.

Run it as root on an idle Linux machine, after scripts/run has built the program, with a Python that has PyTorch,
diffusers and matplotlib.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .cases import SCRIPTS, SETTINGS
from .network import INTERFACE, NotAllowedError, two_nodes
from .page import write_results


def run_ranks(index: int, rounds: int, nodes: list[str], folder: str) -> None:
    ranks = SETTINGS[index].ranks
    environment = os.environ | {"GLOO_SOCKET_IFNAME": INTERFACE, "PYTHONPATH": str(SCRIPTS), "OMP_NUM_THREADS": "1"}
    if "BUBBLESIM" in environment:
        environment["BUBBLESIM"] = os.path.abspath(environment["BUBBLESIM"])
    processes: list[subprocess.Popen[bytes]] = []
    try:
        for rank in range(ranks):
            program = [sys.executable, "-m", "slow_link.rank", *map(str, (index, rank, rounds))]
            command = ["ip", "netns", "exec", nodes[2 * rank // ranks], *program]
            processes.append(subprocess.Popen(command, cwd=folder, env=environment))
        while (statuses := {process.poll() for process in processes}) != {0}:
            if statuses - {None, 0}:
                sys.exit("error: a rank failed, as it says above")
            time.sleep(1)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def measure(index: int, rounds: int) -> dict[str, Any]:
    setting = SETTINGS[index]
    with two_nodes(setting.megabits) as nodes, tempfile.TemporaryDirectory() as folder:
        print(f"{index + 1}/{len(SETTINGS)}: {setting.model} at {setting.megabits} Mb/s {setting.remark}", flush=True)
        run_ranks(index, rounds, nodes, folder)
        outcome: dict[str, Any] = json.loads(Path(folder, "outcome.json").read_text())
    return asdict(setting) | outcome


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark-pytorch", description=__doc__)
    parser.add_argument("--out", type=Path, default=SCRIPTS.parent / "results/slow-link", metavar="DIR")
    parser.add_argument("--rounds", type=int, default=11, metavar="N", help="turns of each plan (default: 11)")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="run only these settings, counted from 1")
    options = parser.parse_args()
    if options.rounds < 1 or not set(options.only or ()) <= set(range(1, len(SETTINGS) + 1)):
        parser.error(f"give at least one round, and settings from 1 to {len(SETTINGS)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    settings = []
    try:
        for number in options.only or range(1, len(SETTINGS) + 1):
            settings.append(measure(number - 1, options.rounds))
            page = write_results(options.out, settings)  # What is done survives an interruption.
    except NotAllowedError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    print(page)
    return 0


if __name__ == "__main__":
    sys.exit(main())
