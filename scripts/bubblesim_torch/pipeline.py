"""Trains a model by a saved plan."""

import tempfile
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed.pipelining.schedules import RECV_B, RECV_F, _PipelineScheduleRuntime
from torch.utils import _pytree as pytree

from .errors import InputError, summary
from .graph import Graph
from .inputs import Inputs
from .layers import Granularity
from .placement import place
from .plan import read_plan
from .recorder import record
from .replay import Tensors
from .replicas import Copies
from .snapshot import Snapshot
from .stage import PlannedStage
from .worker import Worker


class Pipeline:
    """This rank's share of a plan. Every rank constructs it, after `init_process_group`, from the whole model.

    `example` holds inputs for the model, at any batch size: a tensor, a tuple or a dict. Their other dimensions, the
    inputs that are no tensors, and the model's attributes, training mode and frozen parameters are fixed from now on.
    `loss(output, target)` gives the mean over a microbatch. This rank's parameters move to `device`, and the others
    stay where they are. `schedule` is the exported CSV, and `split` and `keep` are those that the model was profiled
    with.

    Raises InputError for a plan or model that it cannot run as planned.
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
        self.plan = read_plan(plan, schedule)
        dp, pp = self.plan.dp, self.plan.pp
        if dist.get_world_size() != dp * pp:
            raise InputError(f"{plan}: the plan is for {dp * pp} processes, not {dist.get_world_size()}; start as many")
        rank = dist.get_rank()
        self.replica, self.position = (rank % dp, rank // dp) if self.plan.dp_inside else divmod(rank, pp)
        self.device = torch.device(device)
        self._loss = loss
        self._targets: list[Any] = []
        self._losses: list[torch.Tensor] = []

        example = Inputs.of(example)
        self._batched = example.batched_names()
        self._graph = replayable_graph(model, example.with_batch(self.plan.microbatch_size))
        placement = place(self._graph, self.plan, Granularity(split, keep))
        self._worker = Worker(self._graph, placement, self.device, lambda layer: self._copies.layer_finished(layer))
        self._copies: Copies = Copies(self.plan, model, self._worker.segments, placement.devices, self.position)
        for tensor in self._copies.own:
            if tensor.is_meta:
                raise InputError("the model is on the meta device; load or initialise its weights first")
            tensor.data = tensor.data.to(self.device)
        self._copies.share_weights()
        self._snapshot = Snapshot(self._graph, example)
        self._runtime = self._make_runtime()

    @property
    def batch_size(self) -> int:
        """The samples that one replica takes in a step."""
        return self.plan.microbatches * self.plan.microbatch_size

    def parameters(self) -> list[torch.nn.Parameter]:
        """Those of this rank, for its optimizer. The last stage has those that only the loss may use."""
        return [tensor for tensor in self._copies.own if isinstance(tensor, torch.nn.Parameter)]

    def step(self, inputs: Any, target: Any) -> torch.Tensor | None:
        """Runs every microbatch forwards and backwards, and sets `grad` of this rank's parameters.

        The gradients are those of the mean loss over all replicas. `inputs` and `target` are this replica's batch; only
        the rank of the first stage reads `inputs`, and only that of the last reads `target`. There it returns this
        replica's mean loss, and elsewhere None.
        """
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
        for parameter in self.parameters():
            parameter.grad = None
        self._losses = []
        self._runtime.step(target=torch.zeros(count), return_outputs=False)
        self._copies.finish_step()
        return torch.stack(self._losses).mean() if self._losses else None

    def gather_weights(self) -> None:
        """Brings the trained weights into the model on every rank, to be saved or sampled. Every rank must call it."""
        self._copies.share_weights()

    def _make_runtime(self) -> _PipelineScheduleRuntime:
        plan = self.plan
        groups = [dist.new_group([plan.rank(r, device) for device in range(plan.pp)]) for r in range(plan.dp)]
        stages: list[Any] = []
        for index, stage in enumerate(plan.stages):
            if stage.device == self.position:
                split = {a.microbatch for a in plan.order[self.position] if a.stage == index and a.kind == "I"}
                stages.append(PlannedStage(self._worker, index, groups[self.replica], split, self._loss_of))
        # The last stage computes the loss itself. Having a loss function tells the runtime to run backwards too.
        runtime = _PipelineScheduleRuntime(stages, plan.microbatches, lambda _, target: target, scale_grads=False)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "order.csv")
            path.write_text("".join(",".join(map(str, row)) + "\n" for row in plan.order))
            try:
                runtime._load_csv(str(path))
            except AssertionError as error:
                raise InputError(
                    f"the order deadlocks ({summary(error)}); check it with bubblesim run --plan"
                ) from error
        if self.device.type == "cpu":
            # gloo moves nothing until the receive is posted, and the buffers exist anyway. NCCL would block on them.
            actions = runtime.pipeline_order_with_comms[self.position]
            actions.sort(key=lambda action: action.computation_type not in (RECV_F, RECV_B))
        return runtime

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

    def _loss_of(self, microbatch: int) -> torch.Tensor:
        loss = self._loss(self._worker.model_output(microbatch), self._targets[microbatch])
        self._copies.check_loss(loss)
        self._losses.append(loss.detach())
        return loss / (self.plan.microbatches * self.plan.dp)


def replayable_graph(model: torch.nn.Module, example: Inputs) -> Graph:
    graph = record(model, example)
    if graph.unreplayable:
        obstacle, cause = next(iter(graph.unreplayable.items()))
        raise InputError(f"{cause}; {obstacle.remedy}")
    return graph
