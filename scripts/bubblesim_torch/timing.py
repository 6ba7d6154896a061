"""Measures each layer's forward and backward time on a device."""

import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from .graph import Graph, Value
from .inputs import Inputs
from .replay import Tensors
from .segment import Segment, backward, input_grads, weight_grads

WARM_UP_PASSES = 2


@dataclass(frozen=True)
class Timing:
    batch: int
    forward: float
    backward: float
    weight_grad: float
    splitting: float  # What a backward in two halves takes beyond a whole one


def time_layers(graph: Graph, segments: list[Segment], inputs: Inputs, repeats: int) -> list[Timing]:
    """The median of `repeats` passes through the model. Only one layer's weights need be on the device at a time."""
    device = segments[0].device
    last_user = {value: segment for segment in segments for value in segment.inputs}
    samples: list[list[list[float]]] = [[] for _ in segments]
    for _ in range(WARM_UP_PASSES + repeats):
        known = {value: tensor.to(device) for value, tensor in zip(graph.inputs, inputs.tensors(), strict=True)}
        for segment, seconds in zip(segments, samples, strict=True):
            with state_on_device(segment):
                seconds.append(time_once(segment, known))
            for value in segment.inputs:
                if last_user[value] is segment:
                    del known[value]

    timings = []
    for seconds in samples:
        forward, whole, preparing, first, second = map(statistics.median, zip(*seconds[WARM_UP_PASSES:], strict=True))
        splitting = max(0, preparing + first + second - forward - whole)
        timings.append(Timing(inputs.batch, forward, whole, min(second, whole), splitting))
    return timings


def time_once(segment: Segment, known: Tensors) -> list[float]:
    """Seconds for the forward and the whole backward; then for a forward and the backward's two halves.

    Adds the layer's outputs to `known`.
    """
    seconds: list[float] = []
    with stopwatch(segment.device, seconds):
        outputs, done = segment.forward(known)
    grads = {value: torch.randn_like(outputs[value]) for value in done.roots}
    with stopwatch(segment.device, seconds):
        backward(done, grads)
    with stopwatch(segment.device, seconds):
        _, done = segment.forward(known, split=True)
    with stopwatch(segment.device, seconds):
        input_grads(done, grads)
    with stopwatch(segment.device, seconds):
        weight_grads(done)
    known.update(outputs)
    return seconds if any(use.deferred for use in done.weight_uses) else [*seconds[:-1], 0]


@contextmanager
def stopwatch(device: torch.device, seconds: list[float]) -> Iterator[None]:
    if device.type == "cpu":
        began = time.perf_counter()
        yield
        seconds.append(time.perf_counter() - began)
        return
    # Events time the device's own stream, including the gaps in which it waits for the host.
    with torch.accelerator.device_index(device.index):
        start, stop = (torch.Event(device, enable_timing=True) for _ in range(2))
        torch.accelerator.synchronize()
        start.record()
        yield
        stop.record()
        stop.synchronize()
    seconds.append(start.elapsed_time(stop) / 1000)


@contextmanager
def state_on_device(segment: Segment) -> Iterator[None]:
    originals = segment.state
    segment.state = {value: placed(value, tensor, segment.device) for value, tensor in originals.items()}
    try:
        yield
    finally:
        segment.state = originals


def placed(value: Value, tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """A copy with a gradient to add to, as in all but a step's first microbatch. Absent weights are made up."""
    if value.on_host:
        return tensor
    if not tensor.is_meta:
        copy = tensor.detach().to(device, copy=True)
    elif not tensor.is_floating_point():
        copy = torch.zeros_like(tensor, device=device)
    elif tensor.dim() <= 1:
        copy = torch.ones_like(tensor, device=device)
    else:
        copy = torch.empty_like(tensor, device=device).normal_(std=max(1, tensor.shape[1:].numel()) ** -0.5)
    if value.requires_grad:
        copy.requires_grad_().grad = torch.zeros_like(copy)
    return copy
