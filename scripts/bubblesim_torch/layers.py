"""Cuts a recorded forward pass into layers."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from .errors import InputError
from .graph import Call, Graph, Scope, Value, all_scopes, made_at
from .wrappers import find_wrappers, outside

LISTS = (torch.nn.ModuleList, torch.nn.Sequential)
# Shares of the model's FLOPs: a module above the first is opened, and side work below the second is no layer.
LARGEST_LAYER = 0.5
SMALLEST_SIDE_LAYER = 0.01


@dataclass(frozen=True)
class Granularity:
    """Patterns for the class names or paths of modules to cut into their parts, and to keep whole."""

    split: Collection[str] = ()
    keep: Collection[str] = ()


@dataclass(eq=False)
class Layer:
    scopes: list[Scope]  # The modules that it runs; the calls around them belong to no module of their own.
    calls: list[Call]

    @property
    def name(self) -> str:
        names = [scope.name or "model" for scope in self.scopes]
        return "+".join(names if len(names) <= 3 else [names[0], "...", names[-1]])

    @property
    def module(self) -> str:
        return self.scopes[0].name

    @property
    def path(self) -> list[str]:
        return self.module.partition("@")[0].split(".")

    @property
    def is_listed(self) -> bool:
        """Whether it lies in an item of a ModuleList or Sequential."""
        return any(part.isdigit() for part in self.path)

    @property
    def parameters(self) -> list[Value]:
        return list(dict.fromkeys(value for call in self.calls for value in call.inputs if value.is_parameter))


def all_values(graph: Graph) -> list[Value]:
    return graph.inputs + [value for call in graph.calls for value in call.outputs]


def derived_from(graph: Graph, sources: Collection[Value]) -> set[Value]:
    derived = set(sources)
    for call in graph.calls:
        if not derived.isdisjoint(call.inputs):
            derived.update(call.outputs)
    return derived


def main_stream(graph: Graph) -> set[Value]:
    """What derives from the main input: the one reached from the result by always following the largest argument."""
    varying = derived_from(graph, graph.inputs)
    # A time step for each token grows as large as the tokens, but starts without channels.
    with_channels = derived_from(graph, [value for value in graph.inputs if len(value.shape) > 2])
    choices = graph.output_values
    while choices := [value for value in choices if value in varying]:
        # Of equals the earliest, which leads along the residuals and not into their branches.
        value = max(choices, key=lambda value: (value.shape.numel(), value in with_channels, -made_at(value)))
        if value.producer is None:
            return derived_from(graph, [value])
        choices = parts_of(value.producer)
    return set()


def parts_of(call: Call) -> list[Value]:
    """The call's arguments. A tensor that is filled piece by piece stands for its pieces."""
    parts: list[Value] = []
    while call.rewritten and (before := call.rewritten[0].producer) and before.rewritten:
        parts += [value for value in call.inputs if value not in call.rewritten]
        call = before
    return parts + call.inputs


def find_layers(graph: Graph, granularity: Granularity, starts: Collection[str] = ()) -> list[Layer]:
    """A layer is a module, such as a resnet or a transformer block, with the loose calls around it.

    A layer begins at each module named in `starts`.
    """
    cutter = Cutter(graph, granularity, starts)
    stream = main_stream(graph)
    pieces = cutter.layers()
    embeddings = cutter.embeddings(pieces)
    layers = pieces[:1]
    for index, layer in enumerate(pieces[1:], 1):
        joins = index < embeddings or cutter.lies_aside(layers[-1], layer, stream)
        if joins and not cutter.is_required(layer.scopes[0]):
            layers[-1] = Layer(layers[-1].scopes + layer.scopes, layers[-1].calls + layer.calls)
        else:
            layers.append(layer)
    return layers


def matches(scope: Scope, patterns: Collection[str]) -> bool:
    return any(fnmatchcase(name, pattern) for name in (scope.name, type(scope.module).__name__) for pattern in patterns)


def weighted_parts(module: torch.nn.Module, wrappers: set[torch.nn.Module]) -> int:
    parts = outside(wrappers, module)
    return sum(part in wrappers or any(p.dim() > 1 for p in part.parameters(recurse=False)) for part in parts)


def holds_blocks(module: torch.nn.Module, wrappers: set[torch.nn.Module]) -> bool:
    lists = [part for part in outside(wrappers, module) if isinstance(part, LISTS) and part not in wrappers]
    return any(weighted_parts(item, wrappers) > 1 for items in lists for item in items)


def recursive_modules(model: torch.nn.Module) -> set[torch.nn.Module]:
    """Those that contain one of their own class, or lie in one, as the levels of a UNet may."""
    found: set[torch.nn.Module] = set()
    for module in model.modules():
        if not type(module).__module__.startswith("torch.nn."):
            levels = [part for part in module.modules() if type(part) is type(module)]
            found.update(levels if len(levels) > 1 else ())
    return found


class Cutter:
    def __init__(self, graph: Graph, granularity: Granularity, starts: Collection[str]) -> None:
        self.graph = graph
        self.granularity = granularity
        self.recursive = recursive_modules(graph.root.module)
        self.wrappers = find_wrappers(graph)
        self.flops_before = list(itertools.accumulate((call.flops for call in graph.calls), initial=0))
        scopes = {scope.name: scope for scope in all_scopes(graph.root)}
        for pattern in (*granularity.split, *granularity.keep):
            if not any(matches(scope, [pattern]) for scope in scopes.values()):
                raise InputError(f"{pattern!r} matches no module that the model runs; give a class name or a path")
        self.required = {scopes[name].start for name in starts}
        self.last_use = {value: value.users[-1].index for value in all_values(graph) if value.users}
        self.last_use.update(dict.fromkeys(graph.output_values, len(graph.calls)))
        self.forbidden = self._cuts_across_writes()

    def is_required(self, scope: Scope) -> bool:
        return scope.start in self.required

    def layers(self) -> list[Layer]:
        scopes = list(self._leaves(self.graph.root)) or [self.graph.root]
        groups, cuts = [scopes[:1]], [0]
        for before, scope in itertools.pairwise(scopes):
            cut = self._cheapest_cut(before.stop, scope)
            if cut is not None:
                groups.append([])
                cuts.append(cut)
            elif self.is_required(scope):
                raise InputError(f"{scope.name} writes to a view of an earlier tensor; cut the model elsewhere")
            groups[-1].append(scope)
        spans = itertools.pairwise([*cuts, len(self.graph.calls)])
        return [Layer(group, self.graph.calls[start:stop]) for group, (start, stop) in zip(groups, spans, strict=True)]

    def embeddings(self, layers: list[Layer]) -> int:
        """How many layers prepare a model's several inputs for its first list of blocks, if they do little work."""
        first_block = next((index for index, layer in enumerate(layers) if layer.is_listed), 0)
        small = self.flops_before[layers[first_block].calls[0].index] <= SMALLEST_SIDE_LAYER * self.flops_before[-1]
        return first_block if small and len(self.graph.inputs) > 1 else 0

    def lies_aside(self, before: Layer, layer: Layer, stream: set[Value]) -> bool:
        """Whether the two are no links of a chain, as the embeddings of the time step and of the latent are not."""
        used = {value for call in layer.calls for value in call.inputs if value.flows}
        if used.isdisjoint(value for call in before.calls for value in call.outputs):
            return True
        small = sum(call.flops for call in layer.calls) <= SMALLEST_SIDE_LAYER * self.flops_before[-1]
        return small and used.isdisjoint(stream)

    def _flops(self, scope: Scope) -> int:
        return self.flops_before[scope.stop] - self.flops_before[scope.start]

    def _leaves(self, parent: Scope) -> Iterator[Scope]:
        for scope in parent.children:
            parts = list(self._leaves(scope)) if self._opens(scope) else []
            if parts and self.is_required(scope):
                parts[0] = Scope(parts[0].name, parts[0].module, scope.start, parts[0].stop)
            if parts:
                yield from parts
            elif self.is_required(scope) or self._flops(scope) > 0 or any(True for _ in scope.module.parameters()):
                yield from self._pieces(scope)

    def _pieces(self, whole: Scope) -> Iterator[Scope]:
        """The module itself, unless a required cut lies inside it."""
        piece = whole
        for part in all_scopes(whole):
            if part.start > piece.start and self.is_required(part):
                end = max((s.stop for s in all_scopes(whole) if s.stop <= part.start), default=part.start)
                yield Scope(piece.name, piece.module, piece.start, end)
                piece = Scope(part.name, part.module, part.start, whole.stop)
        yield piece

    def _opens(self, scope: Scope) -> bool:
        if matches(scope, self.granularity.keep):
            return False
        if scope.module in self.wrappers:
            return matches(scope, self.granularity.split)
        large = self._flops(scope) > LARGEST_LAYER * self.flops_before[-1]
        composite = scope.module in self.recursive or holds_blocks(scope.module, self.wrappers)
        return large or composite or matches(scope, self.granularity.split)

    def _cuts_across_writes(self) -> set[int]:
        """Tensors that share memory no longer do once sent, so no cut may come before a write that both must see."""
        sharing: dict[StorageWeakRef, list[Value]] = defaultdict(list)
        for value in self.last_use:
            sharing[value.storage].append(value)
        forbidden: set[int] = set()
        for call in self.graph.calls:
            for storage in call.writes:
                earlier = [(made_at(value), value) for value in sharing[storage] if made_at(value) < call.index]
                for made, value in earlier:
                    if value.flows and self.last_use[value] > call.index:
                        forbidden.update(range(made + 1, call.index + 1))
        return forbidden

    def _cheapest_cut(self, first: int, scope: Scope) -> int | None:
        """The loose calls from `first` up to `scope` are shared out so that the fewest bytes cross the cut."""
        touched = {value for call in self.graph.calls[first : scope.start] for value in call.inputs + call.outputs}

        def crossing(cut: int) -> int:
            return sum(v.bytes for v in touched if v.flows and made_at(v) < cut <= self.last_use.get(v, -1))

        costs = {cut: crossing(cut) for cut in range(first, scope.start + 1) if cut not in self.forbidden}
        if not costs:
            return None
        cut = min(costs, key=lambda cut: costs[cut])
        # An activation stays with the layer before it, while the joining of a skip goes with the layer after.
        while costs.get(cut + 1) == costs[cut] and sum(value.flows for value in self.graph.calls[cut].inputs) <= 1:
            cut += 1
        return cut
