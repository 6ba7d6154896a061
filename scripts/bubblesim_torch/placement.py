"""Fits a plan's stages to the layers of a recorded model, and routes the tensors between them."""

import itertools
from dataclasses import dataclass

from .errors import InputError
from .graph import Graph
from .layers import Granularity, Layer, all_scopes, find_layers
from .links import Kind, Link, find_links
from .plan import Plan


@dataclass(frozen=True)
class Placement:
    layers: list[Layer]
    links: list[Link]
    stages: list[range]  # Of layers
    devices: list[int]  # By layer
    recomputed: set[int]  # Layers
    crossing: list[list[Link]]  # By stage: what it hands to the next. A skip that stays on its rank is in none.


def place(graph: Graph, plan: Plan, granularity: Granularity) -> Placement:
    layers = find_layers(graph, granularity)
    firsts = [stage.first_layer for stage in plan.stages]
    if not made_for(plan, layers):
        # A plan for the simulator's own model of a config has other layers, but names the modules to cut at.
        modules = [stage.module for stage in plan.stages[1:]]
        if "" in modules:
            raise InputError("a stage of the plan names no module; plan with a trace from scripts/profile")
        layers = find_layers(graph, granularity, modules)
        firsts = [0] + [layer_at(graph, layers, module) for module in modules]
    stages = [range(first, stop) for first, stop in itertools.pairwise([*firsts, len(layers)])]
    if firsts[0] != 0 or not all(stages):
        raise InputError("the plan's stages are not in the order in which this model runs; plan for this model")

    stage_of = [index for index, stage in enumerate(stages) for _ in stage]
    devices = [plan.stages[stage].device for stage in stage_of]
    links = find_links(graph, layers)
    crossing: list[list[Link]] = [[] for _ in stages]
    for link in links:
        stays = link.kind is Kind.SKIP and devices[link.source] == devices[link.users[-1]] and not plan.stacks_skips
        for stage in () if stays else range(stage_of[link.source], stage_of[link.users[-1]]):
            crossing[stage].append(link)
    return Placement(layers, links, stages, devices, recomputed_layers(plan, layers), crossing)


def made_for(plan: Plan, layers: list[Layer]) -> bool:
    return plan.stages[-1].last_layer == len(layers) - 1 and all(
        stage.first_layer < len(layers) and stage.first_layer_name == layers[stage.first_layer].name
        for stage in plan.stages
    )


def layer_at(graph: Graph, layers: list[Layer], module: str) -> int:
    start = next(scope.start for scope in all_scopes(graph.root) if scope.name == module)
    return next(index for index, layer in enumerate(layers) if layer.calls[-1].index >= start)


def recomputed_layers(plan: Plan, layers: list[Layer]) -> set[int]:
    indexes = {layer.name: index for index, layer in enumerate(layers)}
    names = [name for stage in plan.stages for name in stage.recompute]
    if names and not (made_for(plan, layers) and all(name in indexes for name in names)):
        raise InputError("the plan recomputes layers that this model lacks; plan with its trace from scripts/profile")
    return {indexes[name] for name in names}
