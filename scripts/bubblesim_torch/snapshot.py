"""Notices when something that a recording holds as a constant has changed."""

from dataclasses import dataclass
from numbers import Number
from typing import Any

import torch

from .attributes import path_of, stored
from .errors import InputError
from .graph import Graph
from .inputs import Inputs

PLAIN = (int, float, str, type(None), bytes, range, torch.device, Number)


@dataclass(frozen=True, eq=False)
class Identity:
    item: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Identity) and other.item is self.item


def fingerprint(item: Any) -> Any:
    """Compares plain data by content, and tensors and other objects by identity."""
    if isinstance(item, PLAIN):
        return item
    if isinstance(item, tuple | list):
        return [fingerprint(part) for part in item]
    if isinstance(item, dict):
        return {key: fingerprint(part) for key, part in item.items()}
    if type(item).__module__ == "numpy" and hasattr(item, "tobytes"):
        return item.shape, item.tobytes()
    return Identity(item)


def hooks_of(module: torch.nn.Module) -> tuple[int, ...]:
    return (*module._forward_pre_hooks, *module._forward_hooks, *module._backward_pre_hooks, *module._backward_hooks)


class Snapshot:
    def __init__(self, graph: Graph, example: Inputs) -> None:
        model = graph.root.module
        self.names = {module: name for name, module in model.named_modules()}
        self.modules = [(module, module.training, hooks_of(module)) for module in self.names]
        self.parameters = [(name, tensor, tensor.requires_grad) for name, tensor in model.named_parameters()]
        self.attributes = [(module, key, fingerprint(stored(module, key))) for module, key in graph.attributes]
        self.contents = [(v.name, v.state, v.state.cpu().clone()) for v in graph.read_state if v.state is not None]
        self.arguments = {name: fingerprint(item) for name, item in example.non_tensors().items()}

    def check_model(self) -> None:
        for module, training, hooks in self.modules:
            if module.training != training:
                name = self.names[module] or "the model"
                raise changed(f"the training mode of {name}", f"call {'train' if training else 'eval'}() on it again")
            if hooks_of(module) != hooks:
                raise changed(f"the set of hooks on {self.names[module] or 'the model'}", "restore it")
        for name, parameter, requires_grad in self.parameters:
            if parameter.requires_grad != requires_grad:
                raise changed(f"requires_grad of {name}", "set it back")
        for module, key, before in self.attributes:
            now = fingerprint(stored(module, key))
            if now is not before and now != before:
                raise changed(path_of(self.names[module], key), "keep it in a buffer and change that in place")
        for name, tensor, content in self.contents:
            if not torch.equal(tensor.cpu(), content):
                raise changed(f"{name or 'a tensor'}, which the model reads into Python,", "use it as a tensor")

    def check_arguments(self, inputs: Inputs) -> None:
        given = inputs.non_tensors()
        if odd := given.keys() ^ self.arguments.keys():
            raise InputError(f"{min(odd)} is not given as in the example; give the same inputs, of the same types")
        for name, before in self.arguments.items():
            now = fingerprint(given[name])
            if now is not before and now != before:
                raise InputError(
                    f"{name} differs from the example's, but only tensors may change between steps; "
                    "give it as a tensor, in the example too"
                )


def changed(what: str, remedy: str) -> InputError:
    return InputError(f"{what} has changed since the model was recorded; {remedy}, or make a new Pipeline")
