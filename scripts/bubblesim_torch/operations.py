"""Counts the FLOPs and memory traffic of the kernels behind a PyTorch call."""

import math
from collections.abc import Container
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

from .graph import Op, storage_of, tensors_in

aten = torch.ops.aten
# The position of the first of the two matrices.
PRODUCTS = {aten.mm: 0, aten.bmm: 0, aten.addmm: 1, aten.baddbmm: 1, aten.mv: 0, aten.addmv: 1, aten.dot: 0}
WITHOUT_KERNEL = {aten._unsafe_view, aten.empty, aten.empty_like, aten.empty_strided, aten.new_empty}
FUSED_ATTENTION_BACKWARD = 2.5


def bytes_of(tensors: list[torch.Tensor]) -> int:
    # An expanded tensor is read once.
    return sum(min(tensor.nbytes, tensor.untyped_storage().nbytes()) for tensor in tensors)


def of_rows(setting: list[int]) -> int:
    """A convolution's stride or dilation along an image's height."""
    return setting[-2:][0]


class KernelCounter(TorchDispatchMode):
    def __init__(self, weights: Container[StorageWeakRef]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.weights = weights
        self.grad_enabled = torch.is_grad_enabled()
        self.ops: list[Op] = []
        self.random = False

    def __torch_dispatch__(self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        self.random |= torch.Tag.nondeterministic_seeded in func.tags
        if tensors_in(result) and not func.is_view and func.overloadpacket not in WITHOUT_KERNEL:
            self.ops.append(self._describe(func.overloadpacket, args, kwargs or {}, result))
        return result

    def _describe(self, packet: Any, args: tuple[Any, ...], kwargs: dict[str, Any], result: Any) -> Op:
        read, written = tensors_in((args, kwargs)), tensors_in(result)
        op = Op("memory")
        operands = read
        if packet in PRODUCTS:
            left, right = operands = list(args[PRODUCTS[packet] :][:2])
            depth = left.shape[-1]
            op = Op("matmul", 2 * result.numel() * depth)
            if op.flops:
                op.shape = (left.numel() // depth, depth, right.shape[-1] if right.dim() > 1 else 1)
        elif packet is aten.convolution:
            image, kernel = operands = list(args[:2])
            op = Op("convolution", flop_registry[packet](*args, **kwargs, out_val=result))
            op.shape = (result.numel() // result.shape[1], kernel.numel() // result.shape[1], result.shape[1])
            # Patches that do not overlap need no rows of a neighbour.
            if image.dim() > 3 and (reach := (kernel.shape[-2] - 1) * of_rows(args[5]) + 1) > of_rows(args[3]):
                op.spatial = {"convolutions": 1, "border_bytes": reach // 2 * image.nbytes // image.shape[-2]}
        elif packet in flop_registry:
            op = Op("matmul", flop_registry[packet](*args, **kwargs, out_val=result))

        weights = [tensor for tensor in read if storage_of(tensor) in self.weights]
        op.activation_bytes = bytes_of(read + written) - bytes_of(weights)
        # A look-up reads only the rows that it returns.
        op.weight_bytes = 0 if packet is aten.embedding else bytes_of(weights)

        needs = [
            storage_of(tensor) in self.weights for tensor in operands if tensor.requires_grad and self.grad_enabled
        ]
        if op.kind == "memory":
            op.input_grad, op.weight_grad = int(False in needs), int(bool(needs) and all(needs))
        else:
            op.input_grad, op.weight_grad = needs.count(False), needs.count(True)
        return op


def fused_attention(args: tuple[Any, ...], kwargs: dict[str, Any], result: torch.Tensor) -> tuple[Op, list[Any]]:
    """`scaled_dot_product_attention` as a GPU runs it, in one kernel, and the tensors that this keeps.

    Other devices split it up, and keep the scores.
    """
    given = dict(zip(("query", "key", "value", "attn_mask", "dropout_p", "is_causal"), args, strict=False)) | kwargs
    query, key, value = given["query"], given["key"], given["value"]
    rows, keys = math.prod(query.shape[:-1]), key.shape[-2]
    op = Op(
        "attention",
        flops=2 * rows * keys * (query.shape[-1] + value.shape[-1]),
        activation_bytes=bytes_of([query, key, value, result]),
        shape=(rows, keys, query.shape[-1]),
        input_grad=FUSED_ATTENTION_BACKWARD if result.requires_grad else 0,
        causal=bool(given.get("is_causal")),
    )
    log_sum_exp = torch.empty(rows, dtype=torch.float32, device="meta")
    kept = tensors_in([query, key, value, given.get("attn_mask"), result, log_sum_exp])
    return op, kept if result.requires_grad else []
