"""Finds a model's attentions: what GPUs that share a sample exchange for them, and the projections around them."""

import math
from collections.abc import Iterable, Iterator

from .graph import Call, Graph, Source, Value
from .layers import main_stream

LONGEST_BRANCH = 200  # Calls between two products. This bounds the walk along a residual stream.


def is_projection(call: Call) -> bool:
    """A linear layer: the product of tokens with a matrix of weights."""
    return any(op.kind == "matmul" and op.weight_bytes and op.shape for op in call.ops)


def is_attention(call: Call) -> bool:
    """Fused attention, or a product of two activations, as in plain and linear attention."""
    if any(op.kind == "attention" for op in call.ops):
        return True
    products = any(op.kind == "matmul" and not op.weight_bytes for op in call.ops)
    return products and sum(value.flows and len(value.shape) > 2 for value in call.inputs) > 1


def products_before(call: Call) -> list[Call]:
    """The products whose results reach the call through no other product."""
    found: list[Call] = []
    seen: set[Call] = set()
    pending = list(call.inputs)
    while pending:
        producer = pending.pop().producer
        if producer is None or producer in seen:
            continue
        seen.add(producer)
        if producer.flops:
            found.append(producer)
        elif call.index - producer.index < LONGEST_BRANCH:
            pending += producer.inputs
    return found


def adapter_targets(graph: Graph) -> dict[Call, Source]:
    """The projections that LoRA adapts: those into and out of an attention, and the feed-forward's beside it."""
    attentions = [call for call in graph.calls if is_attention(call)]
    # An attention that pools the text lies in no list of blocks.
    listed = [call for call in attentions if any(part.isdigit() for part in call.scopes[-1].name.split("."))]
    attentions = listed or attentions
    targets = {
        projection: Source.ATTENTION
        for call in attentions
        for projection in products_before(call)
        if is_projection(projection) and call.scopes[-1] in projection.scopes
    }
    modules = {call: call.scopes[-1] for call in attentions}
    blocks = {scope for call in attentions for scope in call.scopes[-2:]}
    if any(len(call.scopes) > 2 for call in attentions):
        blocks.discard(graph.root)
    for call in filter(is_projection, graph.calls):
        if blocks.isdisjoint(call.scopes):
            continue
        before = products_before(call)
        if any(modules.get(product) in call.scopes for product in before):
            targets[call] = Source.ATTENTION
        elif call not in targets and widening(call) < 0:
            first = [p for p in before if is_projection(p) and widening(p) > 0 and not blocks.isdisjoint(p.scopes)]
            first = [product for product in first if rows(product) == rows(call) and product not in targets]
            targets |= dict.fromkeys([*first, call] if first else [], Source.FEED_FORWARD)
    return targets


def product_shape(call: Call) -> tuple[int, int, int]:
    return next(op.shape for op in call.ops if op.shape)


def rows(call: Call) -> int:
    return product_shape(call)[0]


def widening(call: Call) -> int:
    _, depth, columns = product_shape(call)
    return columns - depth


def spatial_traffic(graph: Graph, batch: int) -> dict[Call, dict[str, int]]:
    """For the calls that mix the tokens or pixels of the main input; a layer's `spatial` is their sum."""
    stream = main_stream(graph)
    traffic = {call: op.spatial for call in graph.calls for op in call.ops if op.spatial}
    traffic = {call: spatial for call, spatial in traffic.items() if not stream.isdisjoint(call.inputs)}
    for call, query, key, key_value_bytes in softmax_attentions(graph.calls):
        # Three dimensions hold the heads together with the batch.
        heads = query.shape[-3] if len(query.shape) > 3 else max(1, math.prod(query.shape[:-2]) // batch)
        sequences = math.prod(query.shape[:-2]) // (heads * batch)
        # Attention over a video's frames has many short sequences, each of one pixel.
        if query in stream and key in stream and query.shape[-2] >= sequences:
            traffic[call] = {"attentions": 1, "heads": heads, "query_bytes": query.bytes}
            traffic[call]["key_value_bytes"] = key_value_bytes
    return traffic


def softmax_attentions(calls: Iterable[Call]) -> Iterator[tuple[Call, Value, Value, int]]:
    """Each with its query, its key, and the bytes of its key and value."""
    for call in calls:
        if any(op.kind == "attention" for op in call.ops):
            given = dict(zip(("query", "key", "value"), call.args, strict=False)) | call.kwargs
            yield call, given["query"], given["key"], given["key"].bytes + given["value"].bytes
        elif call.name == "softmax":
            for scores in filter(is_attention, products_before(call)):
                query, key = scores.inputs[-2:]
                yield scores, query, key, 2 * key.bytes
