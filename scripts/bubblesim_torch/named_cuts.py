"""Follows a plan that was made for other layers, such as the simulator's own model of a config, by module names."""

from .errors import InputError
from .graph import Graph, Scope, all_scopes
from .layers import Granularity, Layer, find_layers
from .plan import Plan

# The simulator halves a block, and calls the layers PATH.attn and PATH.ff, or PATH.spatial and PATH.temporal.
# The second half begins with the first of these submodules, or with the norm before it.
SECOND_HALVES = {"ff": ("ff", "mlp"), "temporal": ("temporal_res_block",)}
FIRST_HALVES = {"attn": "ff", "spatial": "temporal"}


def layers_by_module(graph: Graph, plan: Plan, granularity: Granularity) -> tuple[list[Layer], list[int], set[int]]:
    """The layers, the first of each stage, and those that are recomputed."""
    scopes = {scope.name: scope for scope in all_scopes(graph.root)}

    def module(name: str) -> Scope:
        if name not in scopes:
            raise InputError(f"the plan names {name!r}, a module that this model does not run; plan for this model")
        return scopes[name]

    cuts = []
    for stage in plan.stages[1:]:
        path, _, half = stage.first_layer_name.rpartition(".")
        halved = path == stage.module and half in SECOND_HALVES
        cuts.append(second_half(module(path), half) if halved else module(stage.module or stage.first_layer_name))

    spans, middles = [], []
    for name in (name for stage in plan.stages for name in stage.recompute):
        path, _, half = name.rpartition(".")
        if half in FIRST_HALVES or half in SECOND_HALVES:
            block = module(path)
            middles.append(second_half(block, FIRST_HALVES.get(half, half)))
            middle = middles[-1].start
            spans.append(range(block.start, middle) if half in FIRST_HALVES else range(middle, block.stop))
        else:
            spans.append(range(module(name).start, module(name).stop))

    layers = find_layers(graph, granularity, [scope.name for scope in cuts + middles])
    firsts = [0] + [next(i for i, layer in enumerate(layers) if layer.calls[-1].index >= cut.start) for cut in cuts]
    recomputed = {i for i, layer in enumerate(layers) if any(layer.scopes[0].start in span for span in spans)}
    return layers, firsts, recomputed


def second_half(block: Scope, half: str) -> Scope:
    names = [f"{block.name}.{part}" for part in SECOND_HALVES[half]]
    for before, part in zip(block.children, block.children[1:], strict=False):
        if part.name in names:
            return before if "norm" in type(before.module).__name__.lower() else part
    raise InputError(f"the plan cuts {block.name} in two, but it has no {half} module; plan with scripts/profile")
