"""Describes layers and links as a workload trace (docs/traces.md)."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import torch
import yaml
from torch.multiprocessing.reductions import StorageWeakRef

from .attention import adapter_targets, spatial_traffic
from .fusion import Fusion
from .graph import Graph, Op, Source, Value, made_at
from .layers import Layer
from .links import Kind, Link, find_links
from .steps import Gradients, Saved, Step
from .timing import Timing

Fields = dict[str, Any]
EDGE_LISTS = {Kind.SKIP: "skips", Kind.RESIDUAL: "residuals", Kind.CONDITIONING: "conditioning"}
ADAM_MOMENT_BYTES = 8


def describe(graph: Graph, layers: list[Layer], batch: int, *, fused: bool = False) -> Fields:
    """What depends on the precision and the kernels. Sizes and work are for the whole `batch` of `graph`."""
    links = find_links(graph, layers)
    main: list[list[Value]] = [[] for _ in layers]
    for link in links:
        if link.kind is Kind.MAIN:
            main[link.source].append(link.value)
    main[-1] = graph.output_values
    inputs = [[value for value in graph.inputs if value.users and value.users[0] in layers[0].calls], *main[:-1]]
    conditioning = {link.value for link in links if link.kind is Kind.CONDITIONING}
    targets = adapter_targets(graph)
    gradients = [Gradients(layer, conditioning, targets) for layer in layers]
    steps = [of_layer.steps for of_layer in gradients]
    if fused:
        fusion = Fusion(graph, arithmetic_bits(graph) // 8)
        steps = [fusion.fused(of_layer) for of_layer in steps]
        inputs = [[fusion.origin(value) for value in values] for values in inputs]
    saved = saved_by_layer(graph, steps, inputs)
    spatial = spatial_traffic(graph, batch)

    entries = []
    for index, layer in enumerate(layers):
        entry: Fields = {"name": layer.name, "output_bytes": sum(value.bytes for value in main[index])}
        entry["output_gradient"] = any(value.requires_grad for value in main[index])
        if sources := gradients[index].of(*main[index]):
            entry["output_after"] = source_names(sources)
        entry["saved_bytes"] = sum(item.bytes for item in saved[index].values())
        entry["saves_input"] = bool(inputs[index]) and all(value.storage in saved[index] for value in inputs[index])
        entry["workspace_bytes"] = workspace_bytes(layer)
        entry["saved_for"] = saved_fields(saved[index], inputs[index])
        entry["ops"] = [op_fields(op) for op in with_memory_ops_joined([op for s in steps[index] for op in s.ops])]
        if traffic := spatial_fields([spatial[call] for call in layer.calls if call in spatial]):
            entry["spatial"] = traffic
        entries.append(entry)

    trace: Fields = {"input_bytes": sum(value.bytes for value in inputs[0]), "layers": entries}
    for kind, key in EDGE_LISTS.items():
        if edges := [edge_fields(link, layers, gradients[link.source]) for link in links if link.kind is kind]:
            trace[key] = edges
    return trace


def whole_trace(graph: Graph, layers: list[Layer], batch: int, timings: list[list[Timing]]) -> Fields:
    """`describe`, with the modules, their weights and their times. `timings` has a list for each batch size."""
    trace = precision_fields(graph) | describe(graph, layers, batch)
    parameters = parameter_fields(graph.root.module, layers)
    for index, (layer, block) in enumerate(zip(layers, block_labels(layers), strict=True)):
        entry: Fields = {"name": layer.name, "module": layer.module, "block": block, **parameters[index]}
        if timings:
            entry["timings"] = [timing_fields(at_batch[index]) for at_batch in timings]
        trace["layers"][index] = entry | trace["layers"][index]
    return trace


def per_sample(item: Any, batch: int, key: str = "") -> Any:
    """Divides every figure of a trace that grows with the batch."""
    if isinstance(item, dict):
        return type(item)({name: per_sample(part, batch, name) for name, part in item.items()})
    if key == "shape":
        return [-(-item[0] // batch), *item[1:]]
    if isinstance(item, list):
        return type(item)(per_sample(part, batch) for part in item)
    return item // batch if key.endswith(("bytes", "flops")) and key != "weight_bytes" else item


def trace_text(trace: Fields) -> str:
    return yaml.dump(trace, Dumper=TraceDumper, sort_keys=False, allow_unicode=True, width=200)


def usual_bytes(graph: Graph, trained: bool | None = None) -> int | None:
    """The size that most parameters have, of all that the pass uses or of the trained or the frozen ones."""
    sizes: Counter[int] = Counter()
    for value in {value for call in graph.calls for value in call.inputs if value.is_parameter}:
        if trained in (None, value.requires_grad):
            sizes[value.dtype.itemsize] += value.shape.numel()
    return max(sorted(sizes), key=lambda size: sizes[size], default=None)


def arithmetic_bits(graph: Graph) -> int:
    return min(8 * (usual_bytes(graph) or 2), 32)


def precision_fields(graph: Graph) -> Fields:
    size = usual_bytes(graph, trained=True) or usual_bytes(graph) or 2
    # Adam keeps 32-bit master weights beside narrower ones.
    optimizer = ADAM_MOMENT_BYTES + 4 if size < 4 else 2 * size
    sizes = {"weight": size, "gradient": size, "optimizer": optimizer}
    if (frozen := usual_bytes(graph, trained=False)) not in (None, size):
        sizes["frozen"] = frozen
    return {"precision_bits": arithmetic_bits(graph), "parameter_bytes": sizes}


def parameter_fields(model: torch.nn.Module, layers: list[Layer]) -> list[Fields]:
    """A parameter belongs to the first layer that uses it. Those that no call uses are held, but never trained."""
    owners: dict[int, int] = {}
    fields: list[Fields] = []
    for index, layer in enumerate(layers):
        owned, frozen, tied = 0, 0, Counter[int]()
        for value in layer.parameters:
            owner, count = owners.setdefault(id(value.state), index), value.shape.numel()
            if owner == index:
                owned += count
                frozen += 0 if value.requires_grad else count
            else:
                tied[owner] += count
        fields.append({"parameters": owned, "frozen_parameters": frozen})
        for owner, count in tied.most_common(1):
            fields[-1] |= {"tied_to": layers[owner].name, "tied_parameters": count}
    holders = {id(p): index for index, layer in enumerate(layers) for s in layer.scopes for p in s.module.parameters()}
    for parameter in model.parameters():
        if id(parameter) not in owners:
            for key in ("parameters", "frozen_parameters"):
                fields[holders.get(id(parameter), 0)][key] += parameter.numel()
    return [{key: count for key, count in entry.items() if count} for entry in fields]


def saved_by_layer(
    graph: Graph, steps: list[list[Step]], inputs: list[list[Value]]
) -> list[dict[StorageWeakRef, Saved]]:
    """Each saved tensor counts once: in the layer whose input it is if that saves it, or else in the first to do so."""
    state = {value.storage for call in graph.calls for value in call.inputs if value.state is not None}
    holders: dict[StorageWeakRef, tuple[int, Saved]] = {}
    for index, of_layer in enumerate(steps):
        given = {value.storage for value in inputs[index]}
        for storage, item in (pair for step in of_layer for pair in step.saved.items() if pair[0] not in state):
            holder, before = holders.setdefault(storage, (index, item))
            if holder == index:
                holders[storage] = (index, Saved(item.bytes, before.needed_for | item.needed_for))
            elif storage in given:
                holders[storage] = (index, item)
    saved: list[dict[StorageWeakRef, Saved]] = [{} for _ in steps]
    for storage, (index, item) in holders.items():
        saved[index][storage] = item
    return saved


def source_names(sources: Source) -> list[str]:
    return InOneLine(str(source.name).lower() for source in sources)


def saved_fields(saved: dict[StorageWeakRef, Saved], inputs: list[Value]) -> list[Fields]:
    given = {value.storage for value in inputs}
    totals: Counter[tuple[Source, bool]] = Counter()
    for storage, item in saved.items():
        if item.needed_for:
            totals[item.needed_for, storage in given] += item.bytes
    return [
        OneLine({"bytes": size, "for": source_names(sources)} | ({"input": True} if is_input else {}))
        for (sources, is_input), size in totals.items()
    ]


def workspace_bytes(layer: Layer) -> int:
    """An estimate: the gradients of the inputs and results of the call that has the largest."""
    return max(
        sum(value.bytes for value in call.inputs + call.outputs if value.flows and value.requires_grad)
        if call.ops
        else 0
        for call in layer.calls
    )


def block_labels(layers: list[Layer]) -> list[int | str]:
    """A block starts at each item of a list of modules. What comes before and after the lists is in none."""
    paths = [layer.path for layer in layers]
    listed = [index for index, layer in enumerate(layers) if layer.is_listed]
    if len(listed) < len(layers) / 2:
        return list(range(len(layers)))
    labels: list[int | str] = ["none"] * len(layers)
    block, item = -1, None
    for index in range(listed[0], listed[-1] + 1):
        numbered = [depth for depth, part in enumerate(paths[index]) if part.isdigit()]
        inner = paths[index][: numbered[-1] + 1] if numbered else paths[index]
        # A module's first layers, such as a projection, go with the first item of its own list; its last stay too.
        opens_list = item is not None and inner[: len(item)] == item and paths[index - 1] != item
        if item is None or not (opens_list or item[: len(inner)] == inner != paths[index]):
            block += 1
        labels[index], item = block, inner
    return labels


def with_memory_ops_joined(ops: list[Op]) -> list[Op]:
    """Keeps the trace short: a layer's memory-bound kernels become one operation for each kind of backward."""
    joined: list[Op] = []
    totals: dict[tuple[float, float, Source], Op] = {}
    for op in ops:
        if op.kind != "memory":
            joined.append(op)
        elif total := totals.get((op.input_grad, op.weight_grad, op.after)):
            total.activation_bytes += op.activation_bytes
            total.weight_bytes += op.weight_bytes
            total.kernels += op.kernels
        else:
            totals[op.input_grad, op.weight_grad, op.after] = replace(op)
    return joined + list(totals.values())


def op_fields(op: Op) -> Fields:
    plain = vars(Op(""))
    fields = OneLine({key: item for key, item in vars(op).items() if item != plain[key] and key != "spatial"})
    if op.shape:
        fields["shape"] = list(op.shape)
    if op.after:
        fields["after"] = source_names(op.after)
    if op.adapter:
        fields["adapter"] = source_names(op.adapter)[0]
    return fields


def spatial_fields(parts: list[dict[str, int]]) -> Fields:
    total = OneLine()
    for part in parts:
        for key, amount in part.items():
            # GPUs that divide the heads of one attention must divide those of all.
            total[key] = math.gcd(total.get(key, 0), amount) if key == "heads" else total.get(key, 0) + amount
    return total


def timing_fields(timing: Timing) -> Fields:
    seconds = {
        "forward_time": timing.forward,
        "backward_time": timing.backward,
        "weight_grad_time": timing.weight_grad,
        "split_time": timing.splitting,
    }
    return OneLine({"batch": timing.batch} | {key: float(f"{time:.4g}") for key, time in seconds.items()})


def edge_fields(link: Link, layers: list[Layer], gradients: Gradients) -> Fields:
    value, users = link.value, [layers[user].name for user in link.users]
    fields = OneLine({"from": layers[link.source].name, "to": users[0]})
    if link.kind is Kind.CONDITIONING:
        # Named after the input, or else the last module to have ended when it was computed.
        ended = [scope.name for scope in layers[link.source].scopes if scope.start <= made_at(value)]
        fields = OneLine({"name": value.name or (ended or [layers[link.source].name])[-1], **fields, "to": users})
    fields = OneLine({**fields, "bytes": value.bytes, "gradient": value.requires_grad})
    if sources := gradients.of(value):
        fields["after"] = source_names(sources)
    return fields


class OneLine(dict[str, Any]):
    """A map that is written on one line."""


class InOneLine(list[str]):
    """A list that is written on one line."""


class TraceDumper(yaml.SafeDumper):
    pass


TraceDumper.add_representer(OneLine, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True))
TraceDumper.add_representer(
    InOneLine, lambda dumper, data: dumper.represent_sequence("tag:yaml.org,2002:seq", data, True)
)
