"""Describes layers and links as a workload trace (docs/traces.md)."""

from collections import Counter
from dataclasses import replace
from typing import Any

import torch
import yaml
from torch.multiprocessing.reductions import StorageWeakRef

from .graph import Graph, Op, Value
from .layers import Layer, made_at
from .links import Kind, Link
from .timing import Timing

Fields = dict[str, Any]
EDGE_LISTS = {Kind.SKIP: "skips", Kind.RESIDUAL: "residuals", Kind.CONDITIONING: "conditioning"}
ADAM_MOMENT_BYTES = 8


def describe(graph: Graph, layers: list[Layer], links: list[Link], timings: list[list[Timing]]) -> Fields:
    """Sizes and work are for the whole batch of `graph`. `timings` has a list for each batch size."""
    main: list[list[Value]] = [[] for _ in layers]
    for link in links:
        if link.kind is Kind.MAIN:
            main[link.source].append(link.value)
    main[-1] = graph.output_values
    inputs = [[value for value in graph.inputs if value.users and value.users[0] in layers[0].calls], *main[:-1]]
    saved = saved_by_layer(graph, layers, inputs)
    parameters = parameter_fields(graph.root.module, layers)

    entries = []
    for index, (layer, block) in enumerate(zip(layers, block_labels(layers), strict=True)):
        ops = [op for call in layer.calls for op in call.ops]
        entry: Fields = {"name": layer.name, "module": layer.module, "block": block, **parameters[index]}
        entry["output_bytes"] = sum(value.bytes for value in main[index])
        entry["output_gradient"] = any(value.requires_grad for value in main[index])
        entry["saved_bytes"] = sum(saved[index].values())
        entry["saves_input"] = bool(inputs[index]) and all(value.storage in saved[index] for value in inputs[index])
        entry["workspace_bytes"] = workspace_bytes(layer)
        if timings:
            entry["timings"] = [timing_fields(at_batch[index]) for at_batch in timings]
        entry["ops"] = [op_fields(op) for op in with_memory_ops_joined(ops)]
        if spatial := spatial_fields(ops):
            entry["spatial"] = spatial
        entries.append(entry)

    trace: Fields = {"input_bytes": sum(value.bytes for value in inputs[0]), **precision_fields(graph)}
    trace["layers"] = entries
    for kind, key in EDGE_LISTS.items():
        if edges := [edge_fields(link, layers) for link in links if link.kind is kind]:
            trace[key] = edges
    return trace


def per_sample(item: Any, batch: int, key: str = "") -> Any:
    """Divides every figure of a trace that grows with the batch."""
    if isinstance(item, dict):
        return type(item)({name: per_sample(part, batch, name) for name, part in item.items()})
    if key == "shape":
        return [-(-item[0] // batch), *item[1:]]
    if isinstance(item, list):
        return [per_sample(part, batch) for part in item]
    return item // batch if key.endswith(("bytes", "flops")) and key != "weight_bytes" else item


def trace_text(trace: Fields) -> str:
    return yaml.dump(trace, Dumper=TraceDumper, sort_keys=False, allow_unicode=True, width=200)


def precision_fields(graph: Graph) -> Fields:
    sizes: Counter[int] = Counter()
    for parameter in graph.root.module.parameters():
        sizes[parameter.element_size()] += parameter.numel()
    size = sizes.most_common(1)[0][0] if sizes else 2
    # Adam keeps 32-bit master weights beside narrower ones.
    optimizer = ADAM_MOMENT_BYTES + 4 if size < 4 else 2 * size
    return {
        "precision_bits": min(8 * size, 32),
        "parameter_bytes": {"weight": size, "gradient": size, "optimizer": optimizer},
    }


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


def saved_by_layer(graph: Graph, layers: list[Layer], inputs: list[list[Value]]) -> list[dict[StorageWeakRef, int]]:
    """Each saved tensor counts once: in the layer whose input it is if that saves it, or else in the first to do so."""
    state = {value.storage for call in graph.calls for value in call.inputs if value.state is not None}
    holders: dict[StorageWeakRef, tuple[int, int]] = {}
    for index, layer in enumerate(layers):
        given = {value.storage for value in inputs[index]}
        for call in layer.calls:
            for storage, size in call.saved.items():
                if storage not in state and (storage in given or storage not in holders):
                    holders[storage] = (index, size)
    saved: list[dict[StorageWeakRef, int]] = [{} for _ in layers]
    for storage, (index, size) in holders.items():
        saved[index][storage] = size
    return saved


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
    totals: dict[tuple[float, float], Op] = {}
    for op in ops:
        if op.kind != "memory":
            joined.append(op)
        elif total := totals.get((op.input_grad, op.weight_grad)):
            total.activation_bytes += op.activation_bytes
            total.weight_bytes += op.weight_bytes
            total.kernels += op.kernels
        else:
            totals[op.input_grad, op.weight_grad] = replace(op)
    return joined + list(totals.values())


def op_fields(op: Op) -> Fields:
    plain = vars(Op(""))
    fields = {key: item for key, item in vars(op).items() if item != plain[key] and key != "spatial"}
    return OneLine({key: list(item) if key == "shape" else item for key, item in fields.items()})


def spatial_fields(ops: list[Op]) -> Fields:
    total = OneLine()
    for op in ops:
        for key, amount in op.spatial.items():
            total[key] = amount if key == "heads" else total.get(key, 0) + amount
    return total


def timing_fields(timing: Timing) -> Fields:
    seconds = {
        "forward_time": timing.forward,
        "backward_time": timing.backward,
        "weight_grad_time": timing.weight_grad,
        "split_time": timing.splitting,
    }
    return OneLine({"batch": timing.batch} | {key: float(f"{time:.4g}") for key, time in seconds.items()})


def edge_fields(link: Link, layers: list[Layer]) -> Fields:
    value, users = link.value, [layers[user].name for user in link.users]
    fields = OneLine({"from": layers[link.source].name, "to": users[0]})
    if link.kind is Kind.CONDITIONING:
        # Named after the input, or else the last module to have ended when it was computed.
        ended = [scope.name for scope in layers[link.source].scopes if scope.start <= made_at(value)]
        fields = OneLine({"name": value.name or (ended or [layers[link.source].name])[-1], **fields, "to": users})
    return OneLine({**fields, "bytes": value.bytes, "gradient": value.requires_grad})


class OneLine(dict[str, Any]):
    """A map that is written on one line."""


class TraceDumper(yaml.SafeDumper):
    pass


TraceDumper.add_representer(OneLine, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True))
