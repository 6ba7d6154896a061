"""Parameters whose gradients are summed in one collective, and whose optimizer state may be sharded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as dist


@dataclass(frozen=True, eq=False)
class Piece:
    """The part of a parameter that this rank steps."""

    parameter: torch.Tensor
    elements: slice | None = None  # Of the flattened parameter; None for all of it, in its own shape
    place: slice | None = None  # In this rank's shard

    def weights(self) -> torch.Tensor:
        whole = self.parameter.detach()
        return whole if self.elements is None else whole.reshape(-1)[self.elements]


class Bucket:
    """The parameters have one type. `group` is of the ranks that hold them, or None if this rank alone does."""

    def __init__(self, parameters: list[torch.Tensor], group: Any) -> None:
        self.parameters = parameters
        self.group = group
        self.ranks: int = group.size() if group else 1
        self.shards = 1  # The optimizer that takes sharded gradients sets this to `ranks`.
        self.sizes = [parameter.numel() for parameter in parameters]
        self._shard: torch.Tensor | None = None
        self._finish: Callable[[], None] | None = None

    @property
    def shard_size(self) -> int:
        return -(-sum(self.sizes) // self.shards)

    def pieces(self) -> Iterator[Piece]:
        if self.shards == 1:
            yield from map(Piece, self.parameters)
            return
        offset = -self.group.rank() * self.shard_size  # Of the parameter, from the shard's start
        for parameter, size in zip(self.parameters, self.sizes, strict=True):
            start, stop = max(offset, 0), min(offset + size, self.shard_size)
            if start < stop:
                yield Piece(parameter, slice(start - offset, stop - offset), slice(start, stop))
            offset += size

    def gradient(self, piece: Piece) -> torch.Tensor | None:
        if piece.place is None:
            return piece.parameter.grad
        return None if self._shard is None else self._shard[piece.place]

    def clear(self) -> None:
        self._shard = None
        for parameter in self.parameters:
            parameter.grad = None

    def start_sum(self) -> None:
        if self.group is None:
            return
        grads = [torch.zeros_like(p) if p.grad is None else p.grad for p in self.parameters]
        flat = self._joined(grads, self.shards * self.shard_size)
        self.clear()
        self._finish = self._all_reduce(flat) if self.shards == 1 else self._reduce_scatter(flat)

    def finish_sum(self) -> None:
        if self._finish:
            self._finish()
            self._finish = None

    def gather(self, weights: list[torch.Tensor]) -> None:
        """Sets the parameters from every rank's new `weights` of its pieces."""
        flat = self.parameters[0].new_empty(self.shards * self.shard_size)
        dist.all_gather_single(flat, self._joined(weights, self.shard_size), group=self.group)
        for parameter, part in self._parts(flat):
            parameter.detach().copy_(part)

    def _joined(self, tensors: list[torch.Tensor], size: int) -> torch.Tensor:
        padding = self.parameters[0].new_zeros(size - sum(tensor.numel() for tensor in tensors))
        return torch.cat([*(tensor.flatten().to(padding.dtype) for tensor in tensors), padding])

    def _parts(self, flat: torch.Tensor) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        for parameter, part in zip(self.parameters, flat[: sum(self.sizes)].split(self.sizes), strict=True):
            yield parameter, part.view(parameter.shape)

    def _all_reduce(self, flat: torch.Tensor) -> Callable[[], None]:
        work = dist.all_reduce(flat, group=self.group, async_op=True)

        def finish() -> None:
            work.wait()
            for parameter, part in self._parts(flat):
                parameter.grad = part

        return finish

    def _reduce_scatter(self, flat: torch.Tensor) -> Callable[[], None]:
        # gloo's own reduce-scatter is an all-reduce, which sends twice as much.
        on_host = flat.device.type == "cpu"
        received = flat.new_empty(len(flat) if on_host else self.shard_size)
        collective = dist.all_to_all_single if on_host else dist.reduce_scatter_single
        work = collective(received, flat, group=self.group, async_op=True)

        def finish() -> None:
            work.wait()
            self._shard = received.view(self.shards, -1).sum(0) if on_host else received

        return finish
