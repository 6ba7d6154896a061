"""A stage as PyTorch's pipeline runtime sees it. The runtime orders the actions and moves the tensors."""

from collections.abc import Callable
from typing import Any

import torch
from torch.distributed.pipelining import PipelineStage

from .links import Link
from .worker import Worker


def examples(links: list[Link]) -> tuple[torch.Tensor, ...]:
    values = [link.value for link in links]
    return tuple(torch.empty(v.shape, dtype=v.dtype, device="meta", requires_grad=v.requires_grad) for v in values)


class PlannedStage(PipelineStage):
    """Leaves the computing to a Worker. PyTorch's own stage would lose the gradient of a skip that bypasses it."""

    def __init__(
        self, worker: Worker, index: int, group: Any, split: set[int], loss_of: Callable[[int], torch.Tensor]
    ) -> None:
        """`split` holds the microbatches whose backward comes in two halves."""
        placement = worker.placement
        shapes = examples(worker.arriving(index)), examples(placement.crossing[index])
        super().__init__(torch.nn.Module(), index, len(placement.stages), worker.device, *shapes, group=group)
        self.worker = worker
        self.split = split
        self.loss_of = loss_of
        self.losses: dict[int, torch.Tensor] = {}

    def forward_one_chunk(self, fwd_chunk_id: int, *_args: Any, **_kwargs: Any) -> tuple[torch.Tensor, ...]:
        received = () if self.is_first else self._retrieve_recv_activations(fwd_chunk_id)
        outputs = tuple(self.worker.forward(self.stage_index, fwd_chunk_id, received, fwd_chunk_id in self.split))
        self.fwd_cache[fwd_chunk_id] = (outputs, [])
        if self.is_last:
            self.losses[fwd_chunk_id] = self.loss_of(fwd_chunk_id)
        return outputs

    def backward_one_chunk(self, bwd_chunk_id: int, *_args: Any, **_kwargs: Any) -> None:
        del self.fwd_cache[bwd_chunk_id]
        if self.is_last:
            self.losses.pop(bwd_chunk_id).backward()
        received = () if self.is_last else self._retrieve_recv_grads(bwd_chunk_id)
        grads = self.worker.backward(self.stage_index, bwd_chunk_id, received, bwd_chunk_id in self.split)
        if not self.is_first:
            self.bwd_cache[bwd_chunk_id] = tuple(grads)

    def backward_weight_one_chunk(self, bwd_chunk_id: int, *_args: Any, **_kwargs: Any) -> None:
        self.worker.backward_weights(self.stage_index, bwd_chunk_id)
