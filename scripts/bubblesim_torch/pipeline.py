"""Trains a model by a saved plan."""

import hashlib
import warnings
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch.utils import _pytree as pytree

from . import checkpoint
from .agreement import Poll, all_or_none, first_to_differ
from .errors import InputError
from .graph import Graph
from .inputs import Inputs
from .layers import Granularity
from .optimizer import LossScale, PlannedOptimizer, check_kind, parameter_groups
from .placement import place
from .plan import read_plan
from .posting import turns_of
from .recorder import record
from .replay import Tensors
from .replicas import Copies
from .runner import Runner
from .snapshot import Snapshot
from .transport import pipeline_transport
from .worker import Worker


class Pipeline:
    """This rank's share of a plan. Every rank constructs it, after `init_process_group`, from the whole model.

    `example` holds inputs for the model, at any batch size: a tensor, a tuple or a dict. Their other dimensions, the
    inputs that are no tensors, and the model's attributes, training mode and frozen parameters are fixed from now on.
    `loss(output, target)` gives the mean over a microbatch. This rank's parameters move to `device`, and the others
    stay where they are. `schedule` is the exported CSV, and `split` and `keep` are those that the model was profiled
    with.

    Raises InputError for a plan or model that it cannot run as planned. What one rank refuses, here or in a method,
    every rank raises.
    """

    def __init__(
        self,
        model: torch.nn.Module,
        example: Any,
        plan: str | Path,
        loss: Callable[[Any, Any], torch.Tensor],
        *,
        schedule: str | Path | None = None,
        device: torch.device | str = "cpu",
        split: Collection[str] = (),
        keep: Collection[str] = (),
    ) -> None:
        self.device = torch.device(device)
        if self.device.type != "cpu" and self.device.index is not None:
            torch.accelerator.set_device_index(self.device)  # Collectives of Python objects use the current one.
        self._loss = loss
        self._targets: list[Any] = []
        self._losses: list[torch.Tensor] = []
        self._loss_failure: Exception | None = None
        self._optimizer: PlannedOptimizer | None = None
        with all_or_none(self.device):
            self.plan = read_plan(plan, schedule)
            dp, pp, rank, ranks = self.plan.dp, self.plan.pp, dist.get_rank(), dist.get_world_size()
            if ranks != dp * pp:
                raise InputError(f"{plan}: the plan is for {dp * pp} processes, not {ranks}; start as many")
            self.replica, self.position = (rank % dp, rank // dp) if self.plan.dp_inside else divmod(rank, pp)
            self._take_share(model, Inputs.of(example), Granularity(split, keep))
            turns = turns_of(self.position, self.plan, self._worker.placement.routes)
        self._check_ranks_agree()
        if pp > 1 and dist.group.WORLD and dist.group.WORLD.bound_device_id is not None:
            warnings.warn(
                "init_process_group was given device_id, so the messages of all peers share one stream and wait for "
                "each other, which the plan does not expect; leave it out, since Pipeline sets the device",
                stacklevel=2,
            )
        self._copies.connect()
        self._copies.share_weights()
        transport = pipeline_transport(
            self.plan, self._worker.placement.routes, self.replica, self.position, self.device
        )
        self._runner = Runner(self.plan, turns, self._worker, transport)

    @property
    def batch_size(self) -> int:
        """The samples that one replica takes in a step."""
        return self.plan.microbatches * self.plan.microbatch_size

    def parameters(self) -> list[torch.nn.Parameter]:
        """Those of this rank, for an optimizer of your own. The last stage has those that only the loss may use."""
        return [tensor for tensor in self._copies.own if isinstance(tensor, torch.nn.Parameter)]

    def optimizer(
        self,
        kind: Callable[..., torch.optim.Optimizer],
        params: Iterable[Any] | None = None,
        *,
        max_grad_norm: float | None = None,
        **options: Any,
    ) -> PlannedOptimizer:
        """An optimizer of that kind, such as `torch.optim.AdamW`, which steps as the plan assumes. Every rank calls it.

        It keeps 32-bit master weights of 16-bit parameters, scales the loss for float16, and holds only this rank's
        shard if the plan shards it. A shard is flat, so `kind` must then treat each element alike, as Adam does.
        `params` are the whole model's parameters or groups of them. `max_grad_norm` clips the whole model's gradient.
        """
        with all_or_none(self.device):
            check_kind(kind, self.plan.shards_optimizer, max_grad_norm)
            groups = parameter_groups(self.parameters() if params is None else params)
            if any(p.requires_grad and p not in self._copies.holders for group in groups for p in group["params"]):
                raise InputError("the optimizer was given a parameter outside the model; make it one of its attributes")
            scale = LossScale() if self._copies.trains_float16 else None
            make, buckets = partial(kind, **options), self._copies.buckets_to_step()
            self._optimizer = PlannedOptimizer(buckets, make, groups, self.device, scale, max_grad_norm)
        return self._optimizer

    def step(self, inputs: Any, target: Any) -> torch.Tensor | None:
        """Runs every microbatch forwards and backwards, and sets `grad` of this rank's parameters.

        The gradients are those of the mean loss over all replicas. `inputs` and `target` are this replica's batch; only
        the rank of the first stage reads `inputs`, and only that of the last reads `target`. There it returns this
        replica's mean loss, and elsewhere None. Once `optimizer` has been called, the gradients are that one's alone:
        they may be scaled, or sharded and not in `grad`.
        """
        with all_or_none(self.device):
            self._take_batch(inputs, target)
        if self._optimizer is None:
            self._warn_of_own_optimizer()
        self._copies.start_step()
        self._losses, self._loss_failure = [], None
        polls: list[Poll] = []

        def poll() -> None:
            polls.append(Poll(self._loss_failure, self.device))

        # Asked after the last forward, it holds up no rank. NCCL's would block the GPU in the midst of its messages.
        self._runner.run(self._start_backward, poll if self.device.type == "cpu" else lambda: None)
        self._copies.finish_step()
        if not polls:
            poll()
        polls[0].conclude()
        return torch.stack(self._losses).mean() if self._losses else None

    def gather_weights(self) -> None:
        """Brings the trained weights into the model on every rank, to be saved or sampled. Every rank must call it."""
        self._copies.share_weights()

    def save(self, folder: str | Path, optimizer: torch.optim.Optimizer, extra: Any = None) -> None:
        """Writes this rank's weights, optimizer state and random state, with any plain data of your own, such as the
        step or a scheduler's `state_dict`. Every rank must call it."""
        checkpoint.save(folder, self._copies, optimizer, extra)

    def load(self, folder: str | Path, optimizer: torch.optim.Optimizer) -> Any:
        """Resumes from what `save` wrote under the same cuts and degrees, and returns this rank's `extra`."""
        return checkpoint.load(folder, self._copies, optimizer)

    def _take_share(self, model: torch.nn.Module, example: Inputs, granularity: Granularity) -> None:
        self._batched = example.batched_names()
        self._graph = replayable_graph(model, example.with_batch(self.plan.microbatch_size))
        placement = place(self._graph, self.plan, granularity)
        self._worker = Worker(self._graph, placement, self.device, lambda layer: self._copies.layer_finished(layer))
        self._copies: Copies = Copies(self.plan, model, self._worker.segments, placement, self.position)
        for tensor in self._copies.own:
            if tensor.is_meta:
                raise InputError("the model is on the meta device; load or initialise its weights first")
            tensor.data = tensor.data.to(self.device)
        self._snapshot = Snapshot(self._graph, example)

    def _check_ranks_agree(self) -> None:
        tensors: list[Any] = [*self._copies.holders, *(link.value for link in self._worker.placement.links)]
        for what, item in (("plan", self.plan), ("model", [(t.shape, t.dtype, t.requires_grad) for t in tensors])):
            if (rank := first_to_differ(hashlib.sha256(repr(item).encode()).digest())) is not None:
                raise InputError(f"rank {rank} has another {what} than rank 0; give every rank the same")

    def _warn_of_own_optimizer(self) -> None:
        if self._copies.trains_float16:
            reason = "float16 without master weights and loss scaling soon gives NaN"
        elif self.plan.shards_optimizer:
            reason = "the plan shards the optimizer, and a whole one takes more memory than planned"
        else:
            return
        warnings.warn(f"{reason}; make the optimizer with pipeline.optimizer(torch.optim.AdamW, ...)", stacklevel=3)

    def _take_batch(self, inputs: Any, target: Any) -> None:
        if torch.is_autocast_enabled(self.device.type):
            raise InputError("autocast would change what the stages exchange; cast the model itself instead")
        self._snapshot.check_model()
        count = self.plan.microbatches
        if self.position == self.plan.stages[0].device:
            given = Inputs.of(inputs)
            self._snapshot.check_arguments(given)
            self._worker.inputs = {index: self._inputs_of(given, index) for index in range(count)}
        if self.position == self.plan.stages[-1].device:
            self._targets = [self._target_of(target, index) for index in range(count)]

    def _rows(self, tensor: torch.Tensor, microbatch: int) -> torch.Tensor:
        size = self.plan.microbatch_size
        return tensor[microbatch * size : (microbatch + 1) * size]

    def _inputs_of(self, inputs: Inputs, microbatch: int) -> Tensors:
        given = dict(inputs.named_tensors())
        if given.keys() != {value.name for value in self._graph.inputs}:
            raise InputError(f"the inputs {sorted(given)} differ from the example's; give the same ones")
        tensors: Tensors = {}
        for value in self._graph.inputs:
            tensor = given[value.name]
            batched = value.name in self._batched
            expected = (self.batch_size, *value.shape[1:]) if batched else tuple(value.shape)
            if tensor.shape != expected or tensor.dtype != value.dtype:
                raise InputError(
                    f"{value.name} is {tensor.dtype} {tuple(tensor.shape)}; give {value.dtype} {expected}, as planned"
                )
            tensors[value] = (self._rows(tensor, microbatch) if batched else tensor).to(self.device)
        return tensors

    def _target_of(self, target: Any, microbatch: int) -> Any:
        def rows(tensor: torch.Tensor) -> torch.Tensor:
            if tensor.shape[:1] != (self.batch_size,):
                raise InputError(f"the target is {tuple(tensor.shape)}; give one for each of {self.batch_size} samples")
            return self._rows(tensor, microbatch).to(self.device)

        return pytree.tree_map_only(torch.Tensor, rows, target)

    def _start_backward(self, microbatch: int) -> None:
        """Takes the loss, and its gradient as far as the model's output.

        A failure leaves that zero and waits for the end of the step, since the other ranks are in the middle of it.
        """
        try:
            loss = self._loss(self._worker.model_output(microbatch), self._targets[microbatch])
            self._copies.check_loss(loss)
            share = loss / (self.plan.microbatches * self.plan.dp)
            scale = self._optimizer.loss_scale if self._optimizer else None
            (share.float() * scale.factor if scale else share).backward()
            self._losses.append(loss.detach())
        except Exception as error:
            self._loss_failure = self._loss_failure or error


def replayable_graph(model: torch.nn.Module, example: Inputs) -> Graph:
    graph = record(model, example)
    if graph.unreplayable:
        obstacle, cause = next(iter(graph.unreplayable.items()))
        raise InputError(f"{cause}; {obstacle.remedy}")
    return graph
