"""Keeps the copies of a parameter equal: those of the replicas, and those of tied weights on several ranks."""

import itertools
from collections import Counter, defaultdict
from typing import Any

import torch
import torch.distributed as dist

from .buckets import Bucket
from .errors import InputError
from .placement import Placement
from .plan import Plan
from .segment import Segment


def parameters_behind(result: torch.Tensor) -> list[torch.Tensor]:
    """Those to which its backward would give a gradient."""
    pending: list[Any] = [result.grad_fn]
    seen = set()
    while pending:
        node = pending.pop()
        if node is not None and node not in seen:
            seen.add(node)
            pending += [earlier for earlier, _ in node.next_functions]
    return [node.variable for node in seen if isinstance(getattr(node, "variable", None), torch.nn.Parameter)]


class Copies:
    def __init__(
        self, plan: Plan, model: torch.nn.Module, segments: list[Segment], placement: Placement, own_device: int
    ) -> None:
        self.plan = plan
        self.stages = placement.stages
        devices = placement.devices
        self.device = segments[0].device
        self.layers_of: dict[torch.Tensor, list[int]] = defaultdict(list)
        for layer, segment in enumerate(segments):
            for value, tensor in segment.state.items():
                if not value.on_host:
                    self.layers_of[tensor].append(layer)
        self.holders = {t: tuple(sorted({devices[layer] for layer in ls})) for t, ls in self.layers_of.items()}
        self.own = [tensor for tensor, holders in self.holders.items() if own_device in holders]

        # The loss may use a parameter that no layer does.
        self.names: dict[torch.Tensor, str] = {tensor: name for name, tensor in model.named_parameters()}
        spare = [tensor for tensor in self.names if tensor.requires_grad and tensor not in self.holders]
        self.holders |= dict.fromkeys(spare, (devices[-1],))
        self.spare = [tensor for tensor in spare if own_device == devices[-1] and not tensor.is_meta]
        self.own += self.spare
        self.own_device = own_device
        self.trains_float16 = any(t.requires_grad and t.dtype == torch.float16 for t in self.holders)

        self.groups: dict[tuple[int, ...], Any] = {}
        self.closed_by: dict[int, list[Bucket]] = defaultdict(list)  # By the layer whose backward completes them
        self.tied: list[Bucket] = []
        self.microbatches_done: Counter[int] = Counter()

    def connect(self) -> None:
        """Every rank must call this, since it makes process groups."""
        plan = self.plan
        for holders in sorted({holders for tensor, holders in self.holders.items() if tensor.requires_grad}):
            if len(holders) * plan.dp > 1:
                self.groups[holders] = dist.new_group([plan.rank(r, d) for d in holders for r in range(plan.dp)])
        of_layer: dict[int, list[torch.Tensor]] = defaultdict(list)
        for tensor, layers in self.layers_of.items():
            if tensor.requires_grad and self.own_device in self.holders[tensor]:
                if len(layers) == 1:
                    of_layer[layers[0]].append(tensor)
                else:
                    self.tied += self._buckets_of([tensor])
        for stage in self.stages:
            waiting: list[torch.Tensor] = []
            for layer in reversed(stage):
                waiting += of_layer[layer]
                if layer == stage.start or sum(tensor.nbytes for tensor in waiting) >= plan.bucket_bytes:
                    self.closed_by[layer], waiting = self._buckets_of(waiting), []

    @property
    def buckets(self) -> list[Bucket]:
        """Of all trained parameters but the spare ones, in an order on which the ranks that share them agree."""
        return [*itertools.chain.from_iterable(self.closed_by.values()), *self.tied]

    def buckets_to_step(self) -> list[Bucket]:
        """Of all trained parameters. From now on their gradients are sharded, if the plan shards the optimizer."""
        for bucket in self.buckets:
            bucket.shards = bucket.ranks if self.plan.shards_optimizer else 1
        return self.buckets + [bucket for tensor in self.spare for bucket in self._buckets_of([tensor])]

    def _buckets_of(self, parameters: list[torch.Tensor]) -> list[Bucket]:
        return [
            Bucket([p for p in parameters if p.dtype == dtype], self.groups.get(self.holders[parameters[0]]))
            for dtype in dict.fromkeys(p.dtype for p in parameters)
        ]

    def share_weights(self) -> None:
        for tensor, holders in self.holders.items():
            copy = torch.empty(tensor.shape, dtype=tensor.dtype, device=self.device)
            if not tensor.is_meta:
                copy.copy_(tensor.detach())
            dist.broadcast(copy, self.plan.rank(0, holders[0]))
            if not tensor.is_meta:
                tensor.detach().copy_(copy)

    def check_loss(self, loss: torch.Tensor) -> None:
        if not isinstance(loss, torch.Tensor) or loss.numel() != 1 or not loss.requires_grad:
            raise InputError("the loss is not one number with a gradient; return a tensor, such as the errors' mean")
        for tensor in parameters_behind(loss):
            if tensor in self.holders and self.own_device not in self.holders[tensor]:
                raise InputError(
                    f"the loss uses {self.names.get(tensor, 'a parameter')}, which another rank trains; "
                    "have the model return it, and take it from the output"
                )
            if tensor not in self.holders and self.plan.dp > 1:
                raise InputError(
                    "the loss uses a parameter outside the model, whose gradient the replicas would not sum; "
                    "make it an attribute of the model, or freeze it"
                )

    def layer_finished(self, layer: int) -> None:
        """Starts to sum a bucket of gradients as soon as it is complete, while the backward goes on."""
        self.microbatches_done[layer] += 1
        if self.microbatches_done[layer] == self.plan.microbatches:
            for bucket in self.closed_by.get(layer, ()):
                bucket.start_sum()

    def start_step(self) -> None:
        self.microbatches_done.clear()
        for bucket in self.buckets:
            bucket.clear()
        for tensor in self.spare:
            tensor.grad = None

    def finish_step(self) -> None:
        for bucket in self.tied:
            bucket.start_sum()
        spare = self._buckets_of(self._spare_to_sum())
        for bucket in spare:
            bucket.start_sum()
        for bucket in self.buckets + spare:
            bucket.finish_sum()

    def _spare_to_sum(self) -> list[torch.Tensor]:
        """Those that the loss of any replica has used. The rest keep no gradient, so that optimizers pass them by."""
        if not self.spare or self.plan.dp == 1:
            return []
        uses = torch.tensor([int(tensor.grad is not None) for tensor in self.spare], device=self.device)
        dist.all_reduce(uses, group=self.groups[self.holders[self.spare[0]]])
        return [tensor for tensor, count in zip(self.spare, uses.tolist(), strict=True) if count]
