"""The command behind scripts/profile."""

import argparse
import os
import sys
from contextlib import ExitStack, redirect_stdout, suppress
from dataclasses import dataclass, replace

import torch
import torch.distributed as dist

from .agreement import from_all_ranks, has_peers
from .configs import family_of
from .errors import InputError, exit_status, summary
from .files import write_text
from .forms import other_forms
from .graph import Graph
from .layers import Layer, find_layers
from .links import find_links
from .model_options import Subject, add_model_options, checked_device, load_subject, positive, shape
from .recorder import record
from .runtime_timing import runtime_fields
from .segment import segments_of
from .timing import Timing, time_layers
from .torchrun import process_group, started_by_torchrun
from .trace import Fields, per_sample, precision_fields, trace_text, whole_trace

DEFAULT_BATCHES = [1, 2, 4]
DEFAULT_REPEATS = 5
EXAMPLES = """examples:
  scripts/profile stable-diffusion-2-1/unet --latent 64 --out sd2.yaml
  scripts/profile my_model.py:build --device cuda --batch-sizes 1,2,4,8 --out mine.yaml
  torchrun --nproc-per-node 2 scripts/profile my-unet --device cuda --out mine.yaml  # Also times the real link

A factory takes no arguments, and returns the model and its inputs: a tensor, a tuple or a dict."""


def parse_options(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/profile",
        description="Traces a PyTorch model into a workload trace for bubblesim (docs/profiling.md).",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_model_options(parser)
    add = parser.add_argument
    add("--device", default="meta", help="also time every layer there: cuda, cuda:1, cpu (default: meta, no times)")
    add("--batch-sizes", type=shape, metavar="N,N", help="microbatch sizes to time (default: 1,2,4)")
    add("--repeats", type=positive, metavar="N", help=f"timed passes for each (default: {DEFAULT_REPEATS})")
    add("--optimizer-bytes", type=int, choices=range(33), metavar="N", help="state per parameter (default: Adam's)")
    add("--no-forms", action="store_true", help="record one precision only: quicker, but what-ifs become estimates")
    add("--name", help="the workload's name (default: from the model's path)")
    add("-o", "--out", metavar="FILE", help="where to write the trace (default: standard output)")
    return parser.parse_args(arguments)


@dataclass(frozen=True)
class Recording:
    subject: Subject
    graph: Graph
    batch: int
    meta: bool


def record_smallest(subject: Subject, meta: bool) -> Recording:
    try:
        return Recording(subject, record(subject.model, subject.inputs.with_batch(1), meta=meta), 1, meta)
    except InputError as error:
        # Batch normalisation, for one, cannot train on a single sample.
        with suppress(InputError):
            return Recording(subject, record(subject.model, subject.inputs.with_batch(2), meta=meta), 2, meta)
        raise error


def first_recording(options: argparse.Namespace, device: torch.device) -> Recording:
    """Uses real tensors only if the model needs them."""
    try:
        return record_smallest(load_subject(options, meta=device.type == "meta" or ":" not in options.model), True)
    except InputError as error:
        if "meta" not in str(error.__cause__).lower():
            raise
        if device.type == "meta":
            raise InputError(f"{error}; if it needs real tensors, give --device cpu") from error
    return record_smallest(on_device(load_subject(options, meta=False), device), False)


def on_device(subject: Subject, device: torch.device) -> Subject:
    inputs = subject.inputs.map(lambda tensor: tensor.to(device))
    return replace(subject, model=subject.model.to(device), inputs=inputs)


def time_batches(
    first: Recording, layers: list[Layer], options: argparse.Namespace, device: torch.device
) -> list[list[Timing]]:
    subject = first.subject
    timings: list[list[Timing]] = []
    for batch in sorted(set(options.batch_sizes or [size for size in DEFAULT_BATCHES if size >= first.batch])):
        note(f"timing {len(layers)} layers at batch {batch} on {device}")
        inputs = subject.inputs.with_batch(batch)
        graph = record(subject.model, inputs, meta=first.meta)
        again = find_layers(graph, subject.granularity)
        if [layer.name for layer in again] != [layer.name for layer in layers]:
            raise InputError(f"the model has other layers at batch {batch}; fix them with --keep or --split")
        segments = segments_of(graph, again, find_links(graph, again), device)
        try:
            timings.append(time_layers(graph, segments, inputs, options.repeats or DEFAULT_REPEATS))
        except torch.OutOfMemoryError as error:
            if not timings:
                raise InputError(f"a layer does not fit on {device} at batch {batch}; try --split") from error
            note(f"warning: a layer does not fit at batch {batch}, so the trace has times for smaller batches only")
            break
        except (RuntimeError, IndexError) as error:
            raise InputError(f"the model fails on {device} ({summary(error)}); check its inputs and --dtype") from error
    return timings


def of_slowest_rank(timings: list[list[Timing]]) -> list[list[Timing]]:
    """Ranks wait for each other, so the slowest sets the pace."""
    ranks: list[list[list[Timing]]] = from_all_ranks(timings) if has_peers() else [timings]
    return max(ranks, key=lambda own: sum(timing.forward + timing.backward for timing in own[0]))


def time_runtime(graph: Graph, device: torch.device, parameter_bytes: Fields, repeats: int) -> Fields:
    try:
        return {"runtime": runtime_fields(graph, device, parameter_bytes, repeats)}
    except RuntimeError as error:
        note(f"warning: the runtime cannot be timed ({summary(error)}), so actions and messages will count as free")
        return {}


def profile(options: argparse.Namespace) -> Fields:
    device = checked_device(options.device)
    if device.type == "meta" and (options.batch_sizes or options.repeats):
        raise InputError("--batch-sizes and --repeats are for timing; give --device too")
    torch.manual_seed(0)
    first = first_recording(options, device)
    subject, graph = first.subject, first.graph
    for obstacle, cause in graph.unreplayable.items():
        if obstacle.for_trace:
            note(f"warning: {cause}, so {obstacle.for_trace}")
    layers = find_layers(graph, subject.granularity)
    trace: Fields = {"format": 1, "name": options.name or subject.name, "family": family_of(subject.model)}
    if subject.sample:
        trace["sample"] = subject.sample
    sizes = precision_fields(graph)["parameter_bytes"]
    if options.optimizer_bytes is not None:
        sizes["optimizer"] = options.optimizer_bytes
    timings = []
    if device.type != "meta":
        trace |= time_runtime(graph, device, sizes, options.repeats or DEFAULT_REPEATS)
        timings = of_slowest_rank(time_batches(first, layers, options, device))
    trace |= per_sample(whole_trace(graph, layers, first.batch, timings), first.batch) | {"parameter_bytes": sizes}
    if not options.no_forms:
        trace["forms"] = other_forms(subject, graph, layers, first.batch, note)
    counts = ", ".join(f"{key}: {len(trace.get(key, []))}" for key in ("layers", "skips", "residuals", "conditioning"))
    note(f"{counts}, parameters: {sum(p.numel() for p in subject.model.parameters()):,}")
    return trace


def note(text: str) -> None:
    if not has_peers() or dist.get_rank() == 0:
        print(text, file=sys.stderr)


def main(arguments: list[str] | None = None) -> int:
    options = parse_options(arguments)

    def command() -> None:
        with ExitStack() as undo, redirect_stdout(sys.stderr):
            if started_by_torchrun() and options.device != "meta":
                options.device = str(undo.enter_context(process_group(options.device)))
            trace = profile(options)
        if not started_by_torchrun() or os.environ["RANK"] == "0":
            write_text(options.out, trace_text(trace))

    return exit_status(command)
