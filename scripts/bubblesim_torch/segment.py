"""Runs one layer's calls again, forwards and backwards, apart from the rest of the model."""

import operator
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch.autograd.graph import GradientEdge, get_gradient_edge

from .graph import Call, Graph, Value
from .layers import Layer
from .links import Link
from .replay import Tensors, run_call, with_constants


@dataclass
class WeightUse:
    """One call's use of trained parameters, from which their gradients can be computed later."""

    parameters: list[torch.Tensor]
    aliases: list[torch.Tensor]
    results: list[GradientEdge]
    # A norm's scale and shift are not worth putting off. Asked for alone, they also crash PyTorch 2.13's
    # channels-last group norm on the CPU.
    deferred: bool
    result_grads: list[torch.Tensor | None] = field(default_factory=list)


@dataclass
class Pass:
    """What a forward pass leaves for its backward."""

    inputs: dict[Value, GradientEdge] = field(default_factory=dict)
    input_grads: Tensors = field(default_factory=dict)
    roots: dict[Value, GradientEdge] = field(default_factory=dict)
    weight_uses: list[WeightUse] = field(default_factory=list)
    saved: list[list[torch.Tensor]] = field(default_factory=list)  # What only the input gradient needs, each in a box


def pack(boxes: list[list[torch.Tensor]], tensor: torch.Tensor) -> list[torch.Tensor]:
    boxes.append([tensor.detach()])
    return boxes[-1]


class Entry(torch.autograd.Function):
    """Starts a layer's graph. A leaf would keep each input alive until the backward, even one that nothing saves."""

    ANCHOR = torch.empty(0, device="cpu", requires_grad=True)

    @staticmethod
    def forward(ctx: Any, _anchor: torch.Tensor, inputs: Tensors, grads: Tensors) -> tuple[torch.Tensor, ...]:
        ctx.set_materialize_grads(False)
        ctx.values, ctx.grads = list(inputs), grads
        return tuple(tensor.detach() for tensor in inputs.values())

    @staticmethod
    def backward(ctx: Any, *grads: torch.Tensor | None) -> tuple[None, None, None]:
        ctx.grads.update((value, grad) for value, grad in zip(ctx.values, grads, strict=True) if grad is not None)
        return None, None, None


class Segment:
    def __init__(self, layer: Layer, outputs: Iterable[Value], device: torch.device) -> None:
        self.device = device
        self.outputs = list(dict.fromkeys(outputs))
        self.calls = with_constants(layer.calls, self.outputs)
        made = {value for call in self.calls for value in call.outputs}
        used = dict.fromkeys([value for call in self.calls for value in call.inputs] + self.outputs)
        self.inputs = [value for value in used if value.flows and value not in made]
        self.state = {value: value.state for value in used if value.state is not None}
        self.random = any(call.random for call in self.calls)
        self.written = {storage for call in self.calls for storage in call.writes}

        self.trained = {call: [v for v in call.inputs if v.is_parameter and v.requires_grad] for call in self.calls}
        uses = Counter(value for trained in self.trained.values() for value in trained)
        self.reused = {value for value, count in uses.items() if count > 1}

        last_calls = {value: call for call in self.calls for value in call.outputs + call.inputs}
        self.finished: dict[Call, list[Value]] = {call: [] for call in self.calls}
        for value, call in last_calls.items():
            if value not in self.outputs:
                self.finished[call].append(value)

    def forward(self, inputs: Tensors, *, split: bool = False, again: bool = False) -> tuple[Tensors, Pass]:
        """With `split`, the backward is `input_grads` and then `weight_grads`. `again` marks a recomputation."""
        done = Pass()
        known = {value: inputs[value].detach() for value in self.inputs}
        if varying := {value: tensor for value, tensor in known.items() if value.requires_grad}:
            entered = Entry.apply(Entry.ANCHOR, varying, done.input_grads)  # type: ignore[no-untyped-call]
            known.update(zip(varying, entered, strict=True))
        if split:
            done.inputs = {value: get_gradient_edge(known[value]) for value in varying}
            with torch.autograd.graph.saved_tensors_hooks(partial(pack, done.saved), operator.itemgetter(0)):
                results = self._evaluate(known, done, again)
        else:
            results = self._evaluate(known, None, again)
        done.roots = {value: get_gradient_edge(tensor) for value, tensor in results.items() if tensor.requires_grad}
        return {value: tensor.detach() for value, tensor in results.items()}, done

    def forward_only(self, inputs: Tensors) -> Tensors:
        """Keeps nothing for a backward."""
        with torch.no_grad():
            return {value: tensor.detach() for value, tensor in self._evaluate(inputs, None, False).items()}

    def _evaluate(self, inputs: Tensors, split: Pass | None, again: bool) -> Tensors:
        known = {v: inputs[v].clone() if v.storage in self.written else inputs[v] for v in self.inputs}
        for value, tensor in self.state.items():
            # Running statistics must not take in the same batch twice.
            statistic = not value.is_parameter and (tensor.dim() <= 1 or value.storage in self.written)
            known[value] = tensor.clone() if again and statistic else tensor

        for call in self.calls:
            if split is not None and (trained := self.trained[call]):
                # Each use of a parameter needs a leaf of its own, or the gradient of an earlier use would count twice.
                aliases = [self.state[v].detach().requires_grad_() if v in self.reused else known[v] for v in trained]
                known.update(zip(trained, aliases, strict=True))
                earlier = len(split.saved)
                results = run_call(call, known, self.device)
                edges = [get_gradient_edge(result) for result in results if result.requires_grad]
                deferred = any(len(value.shape) > 1 for value in trained)
                if deferred:
                    del split.saved[earlier:]
                split.weight_uses.append(WeightUse([self.state[value] for value in trained], aliases, edges, deferred))
            else:
                run_call(call, known, self.device)
            for value in self.finished[call]:
                if value.state is None:
                    del known[value]
        for value in self.outputs:
            if split is not None and value.is_parameter and value.requires_grad:
                # To return a parameter is one more use of it.
                known[value] = self.state[value].detach().requires_grad_()
                split.weight_uses.append(WeightUse([self.state[value]], [known[value]], [], deferred=False))
        return {value: known[value] for value in self.outputs}


def backward(done: Pass, grads: Tensors) -> Tensors:
    """Adds to the parameters' gradients, and returns those of the inputs."""
    if roots := [value for value in done.roots if value in grads]:
        torch.autograd.backward([done.roots[value] for value in roots], [grads[value] for value in roots])
    return done.input_grads


def input_grads(done: Pass, grads: Tensors) -> Tensors:
    roots = [value for value in done.roots if value in grads]
    wanted = list(done.inputs.values())
    for use in done.weight_uses:
        wanted += use.results if use.deferred else map(get_gradient_edge, use.aliases)
    if not roots or not wanted:
        return {}
    edges, root_grads = [done.roots[value] for value in roots], [grads[value] for value in roots]
    found = iter(torch.autograd.grad(edges, wanted, root_grads, retain_graph=True, allow_unused=True))
    result: dict[Value, torch.Tensor | None] = {value: next(found) for value in done.inputs}
    for use in done.weight_uses:
        if use.deferred:
            use.result_grads = [next(found) for _ in use.results]
        else:
            accumulate(use.parameters, [next(found) for _ in use.aliases])
    while done.saved:
        done.saved.pop().clear()
    return {value: grad for value, grad in result.items() if grad is not None}


def weight_grads(done: Pass) -> None:
    for use in done.weight_uses:
        reached = [(edge, grad) for edge, grad in zip(use.results, use.result_grads, strict=False) if grad is not None]
        if not reached:
            continue
        edges, grads = zip(*reached, strict=True)
        accumulate(use.parameters, torch.autograd.grad(edges, use.aliases, grads, allow_unused=True))


def accumulate(parameters: list[torch.Tensor], grads: Iterable[torch.Tensor | None]) -> None:
    for parameter, grad in zip(parameters, grads, strict=True):
        if grad is not None:
            parameter.grad = grad.clone() if parameter.grad is None else parameter.grad.add_(grad)


def segments_of(graph: Graph, layers: list[Layer], links: list[Link], device: torch.device) -> list[Segment]:
    outputs: list[list[Value]] = [[] for _ in layers]
    for link in links:
        outputs[link.source].append(link.value)
    outputs[-1] += graph.output_values
    return [Segment(layer, values, device) for layer, values in zip(layers, outputs, strict=True)]
