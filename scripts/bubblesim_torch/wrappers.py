"""Finds the modules that stand for one projection, such as a linear layer with PEFT's adapters around it."""

from collections.abc import Iterator

import torch

from .graph import Call, Graph, Scope, Value, all_scopes


def find_wrappers(graph: Graph) -> set[torch.nn.Module]:
    return {scope.module for scope in all_scopes(graph.root) if wraps_projection(scope, graph.calls)}


def outside(wrappers: set[torch.nn.Module], module: torch.nn.Module) -> Iterator[torch.nn.Module]:
    """The module and its parts, but nothing that lies inside a wrapper."""
    yield module
    if module not in wrappers:
        for child in module.children():
            yield from outside(wrappers, child)


def wraps_projection(scope: Scope, all_calls: list[Call]) -> bool:
    """Whether one product leads straight from the module's input to its result, and the others only correct it."""
    calls = all_calls[scope.start : scope.stop]
    indirect: set[Value] = set()  # What derives from a product.
    straight: dict[Value, set[Call]] = {}  # The products of the input that reach a value through no other product.
    for call in calls:
        derived = not indirect.isdisjoint(call.inputs)
        if call.flops:
            reaching = set() if not indirect.isdisjoint(call.inputs[:1]) else {call}
        else:
            reaching = {product for value in call.inputs for product in straight.get(value, ())}
        if derived or call.flops:
            indirect.update(call.outputs)
        straight.update(dict.fromkeys(call.outputs, reaching))

    result = calls[-1].outputs[0]
    matrices = {value for call in calls for value in call.inputs if value.is_parameter and len(value.shape) > 1}
    for product in straight[result]:
        for weight in matrices.intersection(product.inputs):
            others = matrices - {weight}
            largest = all(other.shape.numel() < weight.shape.numel() for other in others)
            adapted = not weight.requires_grad and all(other.requires_grad for other in others)
            if others and (largest or adapted) and product.outputs[0].shape.numel() == result.shape.numel():
                return True
    return False
