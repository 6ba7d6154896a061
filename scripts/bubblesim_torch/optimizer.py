"""The optimizer that a plan assumes: 32-bit master weights, loss scaling, and state that the replicas divide."""

import math
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import Any

import torch
import torch.distributed as dist

from .buckets import Bucket, Piece
from .errors import InputError

# Gradients are widened for one part of the parameters at a time, so the step needs little memory of its own.
PARTS_OF_A_STEP = 16
# Any other optimizer may count its steps or pool its statistics, so it steps all parameters at once.
STEP_IN_PARTS = (torch.optim.SGD, torch.optim.Adam, torch.optim.AdamW)
NEED_SHAPES = ("Adafactor", "Muon")
STEPS_BEFORE_SCALE_DOUBLES = 200


@dataclass
class LossScale:
    """Lifts float16 gradients out of underflow. It halves after an overflow, and doubles after a while without one."""

    factor: float = 4096
    clean_steps: int = 0

    def update(self, overflowed: bool) -> None:
        self.clean_steps = 0 if overflowed else self.clean_steps + 1
        if overflowed:
            self.factor /= 2
            if self.factor < 1:
                raise InputError("the gradients are not finite even without loss scaling; check the data and the loss")
        elif self.clean_steps % STEPS_BEFORE_SCALE_DOUBLES == 0:
            self.factor *= 2


def check_kind(kind: Any, sharded: bool, max_grad_norm: float | None) -> None:
    if not callable(kind):
        raise InputError("give the optimizer's class, as in pipeline.optimizer(torch.optim.AdamW, lr=1e-4)")
    if sharded and (name := getattr(kind, "__name__", "")) in NEED_SHAPES:
        raise InputError(f"{name} needs each weight's shape, and the plan's shards are flat; plan with --sharding none")
    if max_grad_norm is not None and not max_grad_norm > 0:
        raise InputError(f"max_grad_norm is {max_grad_norm}; give a positive limit, or None for no clipping")


def parameter_groups(params: Iterable[Any]) -> list[dict[str, Any]]:
    """From parameters or groups of them, as PyTorch's optimizers take them."""
    given = list(params)
    groups = given if given and isinstance(given[0], dict) else [{"params": given}]
    lists = [[g["params"]] if torch.is_tensor(g["params"]) else g["params"] for g in groups]
    return [
        group | {"params": [item[1] if isinstance(item, tuple) else item for item in items]}
        for group, items in zip(groups, lists, strict=True)
    ]


class PlannedOptimizer(torch.optim.Optimizer):
    """Made by `Pipeline.optimizer`. Every rank must call `step`, `state_dict` holds this rank's share, and schedulers
    of the learning rate take it like any optimizer."""

    def __init__(
        self,
        buckets: list[Bucket],
        make: Callable[[list[dict[str, Any]]], torch.optim.Optimizer],
        groups: list[dict[str, Any]],
        device: torch.device,
        loss_scale: LossScale | None = None,
        max_grad_norm: float | None = None,
    ) -> None:
        """`groups` may list parameters that are in no bucket, which are left to other ranks."""
        self.buckets = buckets
        self.device = device
        self.loss_scale = loss_scale
        self.max_grad_norm = max_grad_norm
        self.grad_norm: float | None = None  # Of the whole model before clipping, if it scales or clips
        self.skipped = False  # The last step's gradients were not finite.
        self.pieces = {bucket: list(bucket.pieces()) for bucket in buckets}
        self.masters = {
            piece.parameter: piece.weights().to(torch.promote_types(piece.parameter.dtype, torch.float32))
            for pieces in self.pieces.values()
            for piece in pieces
        }
        self.inner = make([g | {"params": [self.masters[p] for p in g["params"] if p in self.masters]} for g in groups])
        super().__init__(self.inner.param_groups, self.inner.defaults)
        self.state = self.inner.state
        self._stepped = {master for group in self.param_groups for master in group["params"]}

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        if not any(param_group is group for group in self.inner.param_groups):
            raise InputError("a group that is added later has no master weights; give all groups to pipeline.optimizer")
        super().add_param_group(param_group)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        if closure is not None:
            raise InputError("the pipeline's optimizer takes no closure; call pipeline.step before it")
        factor = self._gradient_factor()
        if self.skipped:
            return
        part: list[Bucket] = []
        parts = PARTS_OF_A_STEP if type(self.inner) in STEP_IN_PARTS else 1
        size = sum(sum(bucket.sizes) for bucket in self.buckets) / parts
        for bucket in self.buckets:
            part.append(bucket)
            if bucket is self.buckets[-1] or sum(sum(member.sizes) for member in part) >= size:
                self._step_part(part, factor)
                part = []

    def zero_grad(self, set_to_none: bool = True) -> None:
        for bucket in self.buckets:
            bucket.clear()

    def state_dict(self) -> dict[str, Any]:
        scale = asdict(self.loss_scale) if self.loss_scale else None
        return {"inner": self.inner.state_dict(), "masters": list(self.masters.values()), "loss_scale": scale}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.inner.load_state_dict(state_dict["inner"])
        self.param_groups, self.state = self.inner.param_groups, self.inner.state
        for master, saved in zip(self.masters.values(), state_dict["masters"], strict=True):
            master.copy_(saved)
        self.loss_scale = LossScale(**state_dict["loss_scale"]) if state_dict["loss_scale"] else None

    def _gradient_factor(self) -> float:
        """Undoes the loss's scale, and clips."""
        if self.loss_scale is None and self.max_grad_norm is None:
            return 1
        squares = torch.zeros((), dtype=torch.float64, device=self.device)
        for bucket, pieces in self.pieces.items():
            for piece in pieces:
                if self.masters[piece.parameter] in self._stepped and (grad := bucket.gradient(piece)) is not None:
                    norm = torch.linalg.vector_norm(grad, dtype=self.masters[piece.parameter].dtype)
                    squares += norm.double().square() * (bucket.shards / bucket.ranks)
        dist.all_reduce(squares)
        scale = self.loss_scale.factor if self.loss_scale else 1
        self.grad_norm = math.sqrt(squares.item()) / scale
        self.skipped = not math.isfinite(self.grad_norm)
        if self.loss_scale:
            self.loss_scale.update(self.skipped)
        if self.max_grad_norm is not None and self.grad_norm > self.max_grad_norm:
            return self.max_grad_norm / self.grad_norm / scale
        return 1 / scale

    def _step_part(self, buckets: list[Bucket], factor: float) -> None:
        for bucket in buckets:
            for piece in self.pieces[bucket]:
                master = self._current_master(piece)
                if (grad := bucket.gradient(piece)) is not None:
                    master.grad = (
                        grad.to(master.dtype) if factor == 1 else grad.to(master.dtype, copy=True).mul_(factor)
                    )
        self.inner.step()
        for bucket in buckets:
            masters = [self.masters[piece.parameter] for piece in self.pieces[bucket]]
            for piece, master in zip(self.pieces[bucket], masters, strict=True):
                master.grad = None
                if bucket.shards == 1 and master.dtype != piece.parameter.dtype:
                    piece.weights().copy_(master)
            if bucket.shards > 1:
                bucket.gather(masters)

    def _current_master(self, piece: Piece) -> torch.Tensor:
        """With any weights that were written into the model since the last step, as by `load_state_dict`."""
        master, weights = self.masters[piece.parameter], piece.weights()
        if master.data_ptr() != weights.data_ptr():
            master.copy_(torch.where(master.to(weights.dtype) == weights, master, weights))
        return master
