"""Fits a plan's stages to the layers of a recorded model, and routes the tensors between them."""

import itertools
from dataclasses import dataclass

from .errors import InputError
from .graph import Graph
from .layers import Granularity, Layer, find_layers
from .links import Link, find_links
from .named_cuts import layers_by_module
from .plan import Plan
from .routes import Routes, find_routes


@dataclass(frozen=True)
class Placement:
    layers: list[Layer]
    links: list[Link]
    stages: list[range]  # Of layers
    devices: list[int]  # By layer
    recomputed: set[int]  # Layers
    routes: Routes


def place(graph: Graph, plan: Plan, granularity: Granularity) -> Placement:
    layers = find_layers(graph, granularity)
    if made_for(plan, layers):
        firsts = [stage.first_layer for stage in plan.stages]
        names = {name for stage in plan.stages for name in stage.recompute}
        if unknown := names - {layer.name for layer in layers}:
            raise InputError(f"the plan recomputes {min(unknown)!r}, which is no layer of this model; plan again")
        recomputed = {index for index, layer in enumerate(layers) if layer.name in names}
    else:
        layers, firsts, recomputed = layers_by_module(graph, plan, granularity)
    stages = [range(first, stop) for first, stop in itertools.pairwise([*firsts, len(layers)])]
    if firsts[0] != 0 or not all(stages):
        raise InputError("the plan's stages are not in the order in which this model runs; plan for this model")

    stage_of = [index for index, stage in enumerate(stages) for _ in stage]
    devices = [plan.stages[stage].device for stage in stage_of]
    links = find_links(graph, layers)
    return Placement(layers, links, stages, devices, recomputed, find_routes(links, stage_of, plan))


def made_for(plan: Plan, layers: list[Layer]) -> bool:
    return plan.stages[-1].last_layer == len(layers) - 1 and all(
        stage.first_layer < len(layers) and stage.first_layer_name == layers[stage.first_layer].name
        for stage in plan.stages
    )
