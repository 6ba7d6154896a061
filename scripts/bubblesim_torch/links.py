"""Sorts the tensors between layers into main activations, residuals, skips and conditioning."""

from dataclasses import dataclass
from enum import Enum

import torch

from .graph import Call, Graph, Value, made_at
from .layers import Layer, all_values, main_stream, recursive_modules

ADDITIONS = {"add", "add_", "__add__", "__radd__", "__iadd__"}
JOINS = {"cat", "concat", "concatenate", "stack"}
MOST_SKIPS_OF_ONE_TENSOR = 2
LONGEST_LOOSE_RESIDUAL = 4  # Layers


class Kind(Enum):
    MAIN = "main"
    RESIDUAL = "residual"
    SKIP = "skip"
    CONDITIONING = "conditioning"


@dataclass(frozen=True, eq=False)
class Link:
    """A tensor on its way from one layer to later ones. The model's inputs come from layer 0."""

    kind: Kind
    value: Value
    source: int
    users: tuple[int, ...]  # Ascending. Only conditioning has several.


def find_links(graph: Graph, layers: list[Layer]) -> list[Link]:
    """A tensor that feeds both the next layer and a later one has a link to each."""
    layer_of = {call: index for index, layer in enumerate(layers) for call in layer.calls}
    stream = main_stream(graph)
    recursive = recursive_modules(graph.root.module)
    results = set(graph.output_values)
    links: list[Link] = []
    for value in all_values(graph):
        source = layer_of[value.producer] if value.producer else 0
        uses = {layer_of[call] for call in value.users} | ({len(layers) - 1} if value in results else set())
        users = sorted(uses - {source})
        if not value.flows or not users:
            continue
        far = [user for user in users if user > source + 1]
        if far and (value not in stream or len(far) > MOST_SKIPS_OF_ONE_TENSOR):
            links.append(Link(Kind.CONDITIONING, value, source, tuple(users)))
            continue
        for user in users:
            between = layers[source + 1 : user]
            use = next((call for call in value.users if layer_of[call] == user), None)
            kind = Kind.RESIDUAL if is_residual(value, use, between, stream, recursive) else Kind.SKIP
            # The next layer hands a residual on, so that a cut before that layer sends the tensor only once.
            start = source + 1 if between and kind is Kind.RESIDUAL and source + 1 in users else source
            links.append(Link(kind if user > start + 1 else Kind.MAIN, value, start, (user,)))
    return with_uniform_main(links)


def is_residual(
    value: Value, use: Call | None, between: list[Layer], stream: set[Value], recursive: set[torch.nn.Module]
) -> bool:
    if all(stream.isdisjoint(call.inputs) for layer in between for call in layer.calls):
        return True  # The main activation itself, passing work on the other inputs.
    # A norm, a layer or two, then the addition: a residual block that was written without a module.
    loose = len(between) < LONGEST_LOOSE_RESIDUAL and not any(call.flops for call in between[0].calls)
    if use is None or (use.scopes[-1].module in recursive and made_at(value) < use.scopes[-1].start):
        return False
    return (
        closes_module(value, use) or (loose and use.name in ADDITIONS) or (len(between) == 1 and in_block(value, use))
    )


def in_block(value: Value, use: Call) -> bool:
    """Whether one item of a list of modules both makes the value and mixes it in, as a video block does its halves."""
    return use.name not in JOINS and any(
        scope.start <= made_at(value) and scope.name.rpartition(".")[2].isdigit() for scope in use.scopes
    )


def closes_module(value: Value, use: Call) -> bool:
    """Whether the use adds to the result of a module that was given the value, and has already worked on it."""
    return use.name not in JOINS and any(
        made_at(value) < scope.start and any(scope.start <= user.index < use.index for user in value.users)
        for scope in use.scopes[1:]
    )


def with_uniform_main(links: list[Link]) -> list[Link]:
    """A layer's output has a gradient or has none, so a part that differs from the rest becomes conditioning."""
    trained = {link.source for link in links if link.kind is Kind.MAIN and link.value.requires_grad}
    return [
        Link(Kind.CONDITIONING, link.value, link.source, link.users)
        if link.kind is Kind.MAIN and link.source in trained and not link.value.requires_grad
        else link
        for link in links
    ]
