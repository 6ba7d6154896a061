"""The work of one rank's stages: their layers in turn, and the tensors that wait between them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils import _pytree as pytree

from .graph import Graph, Value
from .links import Link
from .placement import Placement
from .replay import Tensors
from .routes import Message
from .segment import Pass, backward, input_grads, segments_of, weight_grads


@dataclass(frozen=True)
class Checkpoint:
    """What a recomputed layer keeps."""

    inputs: Tensors
    random_state: list[torch.Tensor] | None


class Worker:
    """Every layer has an autograd graph of its own, and gradients are passed along the links explicitly.

    So a skip can wait here for a later stage of this rank, and its gradient for an earlier one.
    """

    def __init__(self, graph: Graph, placement: Placement, device: torch.device, finished: Callable[[int], None]):
        """`finished` is told of each layer that has added one microbatch's gradients to its parameters."""
        self.graph = graph
        self.placement = placement
        self.device = device
        self.finished = finished
        self.segments = segments_of(graph, placement.layers, placement.links, device)
        self.made: dict[int, list[Link]] = defaultdict(list)
        self.used: dict[int, list[Link]] = defaultdict(list)
        for link in placement.links:
            self.made[link.source].append(link)
            for user in link.users:
                self.used[user].append(link)
        # Each is keyed by microbatch first.
        self.inputs: dict[int, Tensors] = {}
        self.results: dict[int, Tensors] = {}
        self.tensors: dict[tuple[int, Link], torch.Tensor] = {}
        self.grads: dict[tuple[int, Link], torch.Tensor] = {}
        self.passes: dict[tuple[int, int], Pass | Checkpoint] = {}

    def accept(self, message: Message, microbatch: int, tensors: Sequence[torch.Tensor]) -> None:
        for link, tensor in zip(message.links, tensors, strict=True):
            add_to(self.grads if message.backward else self.tensors, (microbatch, link), tensor)

    def hand_over(self, stage: int, backward: bool, microbatch: int) -> list[tuple[Message, list[torch.Tensor]]]:
        """What a stage's forward or backward has left for other ranks."""

        def leaving(link: Link) -> torch.Tensor:
            tensor = self.grads.pop((microbatch, link), None) if backward else self.tensors[microbatch, link]
            if tensor is None:
                return torch.zeros(link.value.shape, dtype=link.value.dtype, device=self.device)
            return tensor.contiguous()

        routes = self.placement.routes
        messages = [(message, [*map(leaving, message.links)]) for message in routes.sent[stage, backward]]
        for link in () if backward else routes.last_sends[stage]:
            del self.tensors[microbatch, link]
        return messages

    def forward(self, stage: int, microbatch: int, split: bool) -> None:
        for layer in self.placement.stages[stage]:
            inputs = self.inputs.pop(microbatch) if layer == 0 else {}
            for link in self.used[layer]:
                last = (link, layer) in self.placement.routes.last_uses
                inputs[link.value] = self.tensors.pop((microbatch, link)) if last else self.tensors[microbatch, link]
            segment = self.segments[layer]
            if layer in self.placement.recomputed:
                self.passes[microbatch, layer] = Checkpoint(
                    inputs, random_state(self.device) if segment.random else None
                )
                outputs = segment.forward_only(inputs)
            else:
                outputs, self.passes[microbatch, layer] = segment.forward(inputs, split=split)
            for link in self.made[layer]:
                self.tensors[microbatch, link] = outputs[link.value]
            if layer == len(self.segments) - 1:
                self.results[microbatch] = {v: t.requires_grad_(v.requires_grad) for v, t in outputs.items()}

    def model_output(self, microbatch: int) -> Any:
        """What the model would have returned. A backward from it must precede that of the last stage."""
        results = self.results[microbatch]
        leaves = [results[leaf] if isinstance(leaf, Value) else leaf for leaf in self.graph.outputs]
        return pytree.tree_unflatten(leaves, self.graph.output_spec)

    def backward(self, stage: int, microbatch: int, split: bool) -> None:
        """With `split`, the parameters' gradients wait for `backward_weights`."""
        for layer in reversed(self.placement.stages[stage]):
            grads: Tensors = {}
            if layer == len(self.segments) - 1:
                grads = {v: t.grad for v, t in self.results.pop(microbatch).items() if t.grad is not None}
            for link in self.made[layer]:
                add_to(grads, link.value, self.grads.pop((microbatch, link), None))
            done = self._recall(microbatch, layer, split)
            if split:
                found = input_grads(done, grads)
                self.passes[microbatch, layer] = done
            else:
                found = backward(done, grads)
                self.finished(layer)
            for link in self.used[layer]:
                add_to(self.grads, (microbatch, link), found.get(link.value))

    def backward_weights(self, stage: int, microbatch: int) -> None:
        for layer in reversed(self.placement.stages[stage]):
            weight_grads(self._recall(microbatch, layer, True))
            self.finished(layer)

    def _recall(self, microbatch: int, layer: int, split: bool) -> Pass:
        kept = self.passes.pop((microbatch, layer))
        if isinstance(kept, Pass):
            return kept
        now = random_state(self.device) if kept.random_state else None
        set_random_state(self.device, kept.random_state)
        _, done = self.segments[layer].forward(kept.inputs, split=split, again=True)
        set_random_state(self.device, now)
        return done


def random_state(device: torch.device) -> list[torch.Tensor]:
    if device.type == "cpu":
        return [torch.get_rng_state()]
    return [torch.get_rng_state(), torch.get_device_module(device).get_rng_state(device)]


def set_random_state(device: torch.device, state: list[torch.Tensor] | None) -> None:
    if state:
        torch.set_rng_state(state[0])
        if device.type != "cpu":
            torch.get_device_module(device).set_rng_state(state[1], device)


def add_to(sums: dict[Any, torch.Tensor], key: Any, term: torch.Tensor | None) -> None:
    """Never in place: autograd may hand one tensor to several inputs."""
    if term is not None:
        sums[key] = sums[key] + term if key in sums else term
