"""Runs recorded calls on real tensors."""

from typing import Any

import torch

from .graph import Call, Like, Value, map_leaves, tensors_in

Tensors = dict[Value, torch.Tensor]


def run_call(call: Call, known: Tensors, device: torch.device) -> list[torch.Tensor]:
    """Takes its arguments from `known`, and adds its results. `device` replaces the meta device."""

    def fill(item: Any) -> Any:
        if type(item) is Value:
            return known[item]
        if type(item) is Like:
            return torch.empty((), dtype=item.dtype, device="cpu" if item.on_host else device).expand(item.shape)
        return device if type(item) is torch.device and item.type == "meta" else item

    args, kwargs = map_leaves(call.args, fill), map_leaves(call.kwargs, fill)
    if call.grad_enabled:
        result = call.function(*args, **kwargs)
    else:
        with torch.no_grad():
            result = call.function(*args, **kwargs)
    results = tensors_in(result) + [known[value] for value in call.rewritten]
    known.update(zip(call.outputs, results, strict=True))
    return results


def with_constants(calls: list[Call], outputs: list[Value]) -> list[Call]:
    """The calls that depend on the pass, and those from anywhere in the model that give them their constants."""
    chosen = {call for call in calls if not all(value.constant for value in call.outputs)}
    pending = [value for call in chosen for value in call.inputs] + outputs
    while pending:
        value = pending.pop()
        if value.constant and value.producer is not None and value.producer not in chosen:
            chosen.add(value.producer)
            pending += value.producer.inputs
    return sorted(chosen, key=lambda call: call.index)


def state_behind(constant: Value) -> Tensors:
    used = [constant] + [argument for call in with_constants([], [constant]) for argument in call.inputs]
    return {value: value.state for value in used if value.state is not None}


def compute_from(value: Value, given: Tensors) -> torch.Tensor | None:
    """The content of a value that derives from `given` and from constants alone; otherwise None."""
    if value in given:
        return given[value].cpu()
    if value.constant:
        return compute_constant(value)
    call = value.producer
    if call is None or call.random or call.writes:
        return None
    known: Tensors = {}
    for argument in call.inputs:
        if (tensor := compute_from(argument, given)) is None:
            return None
        known[argument] = tensor
    run_call(call, known, torch.device("cpu"))
    return known[value]


def compute_constant(value: Value) -> torch.Tensor:
    known = {v: tensor if tensor.is_meta else tensor.cpu() for v, tensor in state_behind(value).items()}
    for call in with_constants([], [value]):
        run_call(call, known, torch.device("cpu"))
    return known[value]
