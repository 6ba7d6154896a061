"""Measures each layer's forward and backward time on a device."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import torch

from .graph import Graph, Value
from .inputs import Inputs
from .replay import Tensors
from .segment import Pass, Segment, backward, input_grads, weight_grads

WARM_UP_PASSES = 2
STRETCH_BYTES = 256 << 20  # Of weights, gradients and saved tensors: more than any cache holds


@dataclass(frozen=True)
class Timing:
    batch: int
    forward: float
    backward: float
    weight_grad: float
    splitting: float  # What a backward in two halves takes beyond a whole one


def time_layers(graph: Graph, segments: list[Segment], inputs: Inputs, repeats: int) -> list[Timing]:
    """The median of `repeats` passes. Only one stretch of layers need be on the device at a time."""
    device = segments[0].device
    last_user = {value: segment for segment in segments for value in segment.inputs}
    known = {value: tensor.to(device) for value, tensor in zip(graph.inputs, inputs.tensors(), strict=True)}
    timings = []
    for stretch in stretches(segments):
        with ExitStack() as undo:
            for segment in stretch:
                undo.enter_context(state_on_device(segment))
            passes = [time_once(stretch, known) for _ in range(WARM_UP_PASSES + repeats)]
        for forward, whole, preparing, first, second in usual_seconds(passes[WARM_UP_PASSES:]):
            splitting = max(0, preparing + first + second - forward - whole)
            timings.append(Timing(inputs.batch, forward, whole, min(second, whole), splitting))
        known = {value: tensor for value, tensor in known.items() if last_user.get(value) not in (None, *stretch)}
    return timings


def usual_seconds(passes: list[list[list[float]]]) -> list[list[float]]:
    """By layer and part. Each layer's median, scaled so that the layers add up to the median pass.

    An interruption hits another layer in each pass, so the layers' medians alone leave out what every pass suffers.
    """
    seconds = torch.tensor(passes, dtype=torch.float64)
    medians = seconds.quantile(0.5, dim=0)
    scaled: list[list[float]] = (
        medians * (seconds.sum(1).quantile(0.5, dim=0) / medians.sum(0)).nan_to_num(1, 1)
    ).tolist()
    return scaled


def stretches(segments: list[Segment]) -> Iterator[list[Segment]]:
    """A backward that follows its forward at once finds everything in the caches, which in a stage it does not."""
    stretch: list[Segment] = []
    held = 0
    for segment in segments:
        size = sum(2 * value.bytes for value in segment.state) + sum(sum(c.saved.values()) for c in segment.calls)
        if stretch and held + size > STRETCH_BYTES:
            yield stretch
            stretch, held = [], 0
        stretch.append(segment)
        held += size
    yield stretch


def time_once(stretch: list[Segment], known: Tensors) -> list[list[float]]:
    """For each layer, seconds for the forward and the whole backward; then for a forward and the backward's two halves.

    Adds the layers' outputs to `known`.
    """
    seconds: dict[Segment, list[float]] = {segment: [] for segment in stretch}

    def forwards(split: bool) -> dict[Segment, Pass]:
        passes = {}
        for segment in stretch:
            with stopwatch(segment.device, seconds[segment]):
                outputs, passes[segment] = segment.forward(known, split=split)
            known.update(outputs)
        return passes

    def backwards(passes: dict[Segment, Pass], run: Callable[[Pass, Tensors], Tensors]) -> None:
        for segment in reversed(stretch):
            grads = {value: torch.randn_like(known[value]) for value in passes[segment].roots}
            with stopwatch(segment.device, seconds[segment]):
                run(passes[segment], grads)

    backwards(forwards(split=False), backward)
    passes = forwards(split=True)
    backwards(passes, input_grads)
    for segment in reversed(stretch):
        defers = any(use.deferred for use in passes[segment].weight_uses)
        with stopwatch(segment.device, seconds[segment]):
            weight_grads(passes.pop(segment))
        if not defers:
            seconds[segment][-1] = 0
    return list(seconds.values())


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
