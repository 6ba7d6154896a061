"""Measures what the runtime takes beyond the layers: for an action, for a message, and for the optimizer's step."""

import math
import statistics
from functools import partial

import torch

from .agreement import has_peers
from .buckets import Bucket
from .graph import Graph
from .inputs import Inputs
from .layers import Granularity, find_layers
from .message_timing import between_ranks, over_loopback
from .optimizer import PlannedOptimizer
from .placement import place
from .plan import Action, Plan, StagePlan
from .posting import turns_of
from .recorder import record
from .runner import Runner
from .segment import backward
from .timing import WARM_UP_PASSES, stopwatch
from .trace import Fields, OneLine
from .transport import Transport
from .worker import Worker

STAGES = 8
PASSES = 25
STEPS = 5
MOST_STEPPED_PARAMETERS = 50_000_000


def runtime_fields(graph: Graph, device: torch.device, parameter_bytes: Fields, repeats: int) -> Fields:
    """The trace's `runtime`. One GPU has no peer, so gloo's time for a tensor then stands in for NCCL's."""
    message = between_ranks(device, repeats) if has_peers() else over_loopback(repeats)
    times = {"action_time": action_seconds(device), "message_time": message.tensor_seconds}
    copies = message.byte_seconds > 0 and (has_peers() or device.type == "cpu")
    rates = {
        "copy_rate": 1 / message.byte_seconds if copies else None,
        "step_rate": step_rate(graph, device, parameter_bytes),
    }
    fields: Fields = {key: float(f"{seconds:.2g}") for key, seconds in times.items()}
    fields |= {key: f"{rate / 1e9:.2g} GB/s" for key, rate in rates.items() if rate}
    return OneLine(fields | {"streams": "per-direction" if device.type == "cpu" else "per-pair"})


def action_seconds(device: torch.device) -> float:
    """By how much stages of one tiny layer each take longer under the runtime than those layers alone."""
    model = torch.nn.Sequential(*(torch.nn.Linear(4, 4, device=device) for _ in range(STAGES)))
    example = torch.zeros(1, 4, device=device)
    graph = record(model, Inputs.of(example))
    stages = [StagePlan(0, i, i, layer.name, "", ()) for i, layer in enumerate(find_layers(graph, Granularity((), ())))]
    order = [Action(s, "F", 0) for s in range(STAGES)] + [Action(s, "B", 0) for s in reversed(range(STAGES))]
    plan = Plan(1, 1, 1, dp_inside=True, skips="relay", bucket_bytes=0, stages=stages, order=[order])
    placement = place(graph, plan, Granularity((), ()))
    worker = Worker(graph, placement, device, lambda _: None)
    runner = Runner(plan, turns_of(0, plan, placement.routes), worker, Transport((None, None), 0, device))
    alone: list[float] = []
    as_stages: list[float] = []
    for _ in range(PASSES):
        with stopwatch(device, alone):
            for segment in worker.segments:
                _, done = segment.forward(dict.fromkeys(segment.inputs, example))
                backward(done, dict.fromkeys(done.roots, example))
        worker.inputs = {0: dict.fromkeys(graph.inputs, example)}
        with stopwatch(device, as_stages):
            runner.run(lambda microbatch: worker.model_output(microbatch).sum().backward(), lambda: None)
    return max(0, statistics.median(as_stages) - statistics.median(alone)) / len(order)


def step_rate(graph: Graph, device: torch.device, sizes: Fields) -> float | None:
    """Of the optimizer that `sizes` describe, on a sample of the trained parameters. None if PyTorch lacks it."""
    trained = list(
        {v.state: v for call in graph.calls for v in call.inputs if v.is_parameter and v.requires_grad}.values()
    )
    width = max(4, sizes["weight"])
    masters = width if width > sizes["weight"] else 0
    kind = {masters: torch.optim.SGD, masters + 2 * width: torch.optim.AdamW}.get(sizes["optimizer"])
    if not trained or kind is None:
        return None
    every = math.ceil(sum(value.shape.numel() for value in trained) / MOST_STEPPED_PARAMETERS)
    parameters = [torch.ones(value.shape, dtype=value.dtype, device=device) for value in trained[::every]]
    for parameter in parameters:
        parameter.grad = torch.ones_like(parameter)
    optimizer = PlannedOptimizer(
        [Bucket([p], None) for p in parameters], partial(kind, lr=1e-4), [{"params": parameters}], device
    )
    seconds: list[float] = []
    for _ in range(WARM_UP_PASSES + STEPS):
        with stopwatch(device, seconds):
            optimizer.step()
    moved: int = sum(p.numel() for p in parameters) * (sizes["gradient"] + 2 * sizes["optimizer"] + sizes["weight"])
    return moved / statistics.median(seconds[WARM_UP_PASSES:])
