"""Keeps the copies of a parameter equal: those of the replicas, and those of tied weights on several ranks."""

from collections import Counter, defaultdict
from typing import Any

import torch
import torch.distributed as dist

from .errors import InputError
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
        self, plan: Plan, model: torch.nn.Module, segments: list[Segment], devices: list[int], own_device: int
    ) -> None:
        """`devices` is by layer. Every rank must construct this, since it makes process groups."""
        self.plan = plan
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

        trained = {holders for tensor, holders in self.holders.items() if tensor.requires_grad}
        self.groups: dict[tuple[int, ...], Any] = {
            holders: dist.new_group([plan.rank(replica, device) for device in holders for replica in range(plan.dp)])
            for holders in sorted(trained)
            if len(holders) * plan.dp > 1
        }
        shared = [tensor for tensor in self.own if tensor.requires_grad and self.holders[tensor] in self.groups]
        self.tied = [tensor for tensor in shared if len(self.layers_of[tensor]) > 1]
        self.of_layer: dict[int, list[torch.Tensor]] = defaultdict(list)
        for tensor in shared:
            if len(self.layers_of[tensor]) == 1:
                self.of_layer[self.layers_of[tensor][0]].append(tensor)
        self.microbatches_done: Counter[int] = Counter()
        self.bucket: list[torch.Tensor] = []
        self.running: list[tuple[Any, torch.Tensor, list[torch.Tensor]]] = []

    def share_weights(self) -> None:
        for tensor, holders in self.holders.items():
            copy = torch.empty(tensor.shape, dtype=tensor.dtype, device=self.device)
            if not tensor.is_meta:
                copy.copy_(tensor.detach())
            dist.broadcast(copy, self.plan.rank(0, holders[0]))
            if not tensor.is_meta:
                tensor.detach().copy_(copy)

    def check_loss(self, loss: torch.Tensor) -> None:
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
            self.bucket += self.of_layer[layer]
            if sum(tensor.nbytes for tensor in self.bucket) >= self.plan.bucket_bytes:
                self._start(self.bucket)
                self.bucket = []

    def finish_step(self) -> None:
        self._start(self.bucket)
        for tensor in self.tied:
            self._start([tensor])
        self._start(self._spare_to_sum())
        for work, sums, parameters in self.running:
            work.wait()
            for parameter, grad in zip(parameters, sums.split([p.numel() for p in parameters]), strict=True):
                parameter.grad = grad.view(parameter.shape).to(parameter.dtype)
        self.microbatches_done.clear()
        self.bucket, self.running = [], []

    def _spare_to_sum(self) -> list[torch.Tensor]:
        """Those that the loss of any replica has used. The rest keep no gradient, so that optimizers pass them by."""
        if not self.spare or self.plan.dp == 1:
            return []
        uses = torch.tensor([int(tensor.grad is not None) for tensor in self.spare], device=self.device)
        dist.all_reduce(uses, group=self.groups[self.holders[self.spare[0]]])
        return [tensor for tensor, count in zip(self.spare, uses.tolist(), strict=True) if count]

    def _start(self, parameters: list[torch.Tensor]) -> None:
        if not parameters:
            return
        sums = torch.cat([(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in parameters])
        for parameter in parameters:
            parameter.grad = None
        work = dist.all_reduce(sums, group=self.groups[self.holders[parameters[0]]], async_op=True)
        self.running.append((work, sums, parameters))
