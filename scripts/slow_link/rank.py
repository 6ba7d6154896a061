"""One rank of one setting: measures the link, profiles the model, and times each plan beside its prediction."""

import io
import itertools
import json
import math
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from bubblesim_torch import Pipeline, profiling
from bubblesim_torch.agreement import from_all_ranks
from bubblesim_torch.model_options import load_subject
from bubblesim_torch.trace import trace_text
from bubblesim_torch.train import mean_square

from .cases import MICROBATCH_SIZE, MODELS, SCRIPTS, SETTINGS, TURN_SECONDS, Setting

PROGRAM = os.path.abspath(os.environ.get("BUBBLESIM", SCRIPTS.parent / "build/bubblesim"))
PLANNING_PASSES, PROFILE_PASSES = 15, 3
PROBE_SECONDS = 0.2


def one_way_seconds(peer: int, size: int, trips: int) -> float:
    """Between rank 0 and the peer, as the first quartile of half a round trip."""
    rank = dist.get_rank()
    message = torch.zeros(size, dtype=torch.uint8)
    steps = (dist.send, dist.recv) if rank == 0 else (dist.recv, dist.send) if rank == peer else ()
    seconds = []
    for _ in range(trips):
        began = time.perf_counter()
        for step in steps:
            step(message, peer - rank)
        seconds.append((time.perf_counter() - began) / 2)
    quartile: float = from_all_ranks(statistics.quantiles(seconds, n=4)[0])[0]
    return quartile


def measure_link(peer: int, megabits: int) -> tuple[float, float]:
    """Its rate and latency."""
    size = min(int(PROBE_SECONDS * megabits * 1e6 / 8), 8 << 20)
    latency = one_way_seconds(peer, 4, 200)
    return size / (one_way_seconds(peer, size, 5) - latency), latency


def platform_text(ranks: int, links: dict[str, tuple[float, float]]) -> str:
    """Two nodes. A host's nominal speed prices nothing, since the trace has all times."""
    lines = [f'<host id="rank{r}" speed="1Tf"><prop id="memory" value="16GiB"/></host>' for r in range(ranks)]
    for name, (rate, latency) in links.items():
        lines.append(
            f'<link id="{name}" bandwidth="{rate:.0f}Bps" latency="{latency:.9f}s" sharing_policy="SPLITDUPLEX"/>'
        )
    for first, second in itertools.combinations(range(ranks), 2):
        name = "between" if first < ranks // 2 <= second else "inside"
        lines.append(f'<route src="rank{first}" dst="rank{second}"><link_ctn id="{name}" direction="UP"/></route>')
    return "\n".join(['<platform version="4.1"><zone id="two" routing="Full">', *lines, "</zone></platform>"])


def simulate(flags: str) -> Any:
    """gloo's all-reduce is a plain ring."""
    command = f"run --workload trace.yaml --platform platform.xml --collectives ring --json {flags}"
    return json.loads(subprocess.check_output([PROGRAM, *command.split()]))["results"][0]


def profile_options(setting: Setting, passes: int) -> Any:
    flags = f"--dtype float32 --no-forms --device cpu --batch-sizes {MICROBATCH_SIZE}"
    return profiling.parse_options([MODELS[setting.model], *flags.split(), "--repeats", str(passes)])


def write_trace(setting: Setting, passes: int) -> Any:
    """All ranks profile at once, as they will compute, and as `scripts/profile` does under torchrun."""
    dist.barrier()
    with redirect_stderr(io.StringIO()):
        trace = profiling.profile(profile_options(setting, passes))
    trace["runtime"]["streams"] = setting.streams
    if dist.get_rank() == 0:
        Path("trace.yaml").write_text(trace_text(trace))
    return trace


def prepare(setting: Setting, strategy: str) -> tuple[Callable[[], None], dict[str, Any]]:
    result = None
    if dist.get_rank() == 0:
        batch = f"--microbatch-size {MICROBATCH_SIZE} --global-batch {setting.global_batch}"
        degrees = f"--pp 1 --dp {setting.ranks}" if strategy == "ddp" else setting.flags
        result = simulate(f"--strategy {strategy} {degrees} {batch} --exportable --save-plan {strategy}.yaml")
    result = from_all_ranks(result)[0]
    subject = load_subject(profile_options(setting, 1), meta=False)
    pipeline = Pipeline(subject.model, subject.inputs, f"{strategy}.yaml", mean_square)
    optimizer = pipeline.optimizer(torch.optim.AdamW, lr=1e-4)
    inputs = subject.inputs.with_batch(pipeline.batch_size)

    def iterate() -> None:
        pipeline.step(inputs, None)
        optimizer.step()

    iterate()
    kept = re.search(r"best plan found is that of (\S+)\.", " ".join(result["planning_notes"]))
    return iterate, {
        "strategy": strategy,
        "kept": kept[1] if kept else None,
        "stages": len(pipeline.plan.stages),
        "repeats": math.ceil(TURN_SECONDS / result["iteration_seconds"]),
        "predicted": [],
        "measured": [],
    }


def timed(iterate: Callable[[], None]) -> float:
    dist.barrier()
    began = time.perf_counter()
    iterate()
    dist.barrier()
    return time.perf_counter() - began


def run_setting(setting: Setting, rounds: int) -> dict[str, Any]:
    links = {"between": measure_link(setting.ranks - 1, setting.megabits)}
    if setting.ranks > 2:
        links["inside"] = measure_link(1, 10_000)
    if dist.get_rank() == 0:
        Path("platform.xml").write_text(platform_text(setting.ranks, links))
    runtime = write_trace(setting, PLANNING_PASSES)["runtime"]
    plans = [prepare(setting, strategy) for strategy in setting.strategies]
    for round_ in range(rounds):
        write_trace(setting, PROFILE_PASSES)
        first = round_ % len(plans)  # No plan always has the cold caches that profiling leaves.
        for iterate, row in plans[first:] + plans[:first]:
            row["measured"].append(round(statistics.median(timed(iterate) for _ in range(row["repeats"])), 4))
        for _, row in plans if dist.get_rank() == 0 else ():
            row["predicted"].append(round(simulate(f"--plan {row['strategy']}.yaml")["iteration_seconds"], 4))
    return {"link": links["between"], "runtime": runtime, "plans": [row for _, row in plans]}


def main(index: int, rank: int, rounds: int) -> None:
    """Works in the current folder, which the ranks share."""
    setting = SETTINGS[index]
    cores = sorted(os.sched_getaffinity(0))
    if setting.ranks <= len(cores):
        os.sched_setaffinity(0, {cores[rank]})
    torch.set_num_threads(1)
    dist.init_process_group("gloo", init_method=Path("store").resolve().as_uri(), rank=rank, world_size=setting.ranks)
    outcome = run_setting(setting, rounds)
    dist.destroy_process_group()
    if rank == 0:
        Path("outcome.json").write_text(json.dumps(outcome))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
