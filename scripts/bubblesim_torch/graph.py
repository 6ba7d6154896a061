"""One forward pass of a model, as a list of PyTorch calls and the tensors between them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._pytree import TreeSpec

from .obstacles import Obstacle


class Source(Flag):
    """Why a tensor of a layer may need a gradient. The last two are the adapters of LoRA's targets."""

    NONE = 0
    INPUT = auto()
    CONDITIONING = auto()
    WEIGHTS = auto()
    ATTENTION = auto()
    FEED_FORWARD = auto()


@dataclass
class Op:
    """A kernel, in the terms of docs/traces.md."""

    kind: str
    flops: int = 0
    activation_bytes: int = 0
    weight_bytes: int = 0
    shape: tuple[int, int, int] | None = None
    kernels: int = 1
    input_grad: float = 1
    weight_grad: float = 0
    causal: bool = False
    after: Source = Source.NONE
    adapter: Source = Source.NONE
    spatial: dict[str, int] = field(default_factory=dict)


@dataclass(eq=False, repr=False)
class Value:
    """A tensor at one moment: a call that writes to it in place gives a new value."""

    shape: torch.Size
    dtype: torch.dtype
    requires_grad: bool
    storage: StorageWeakRef
    producer: "Call | None" = None  # None for the model's inputs and state.
    users: list["Call"] = field(default_factory=list)
    name: str = ""  # Of an input, parameter or buffer.
    state: torch.Tensor | None = None  # The parameter, buffer or other tensor that the model holds.
    on_host: bool = False  # State that stays on the CPU wherever the model runs.
    constant: bool = False  # The same in every pass, so each layer that needs it computes it.

    @property
    def bytes(self) -> int:
        return self.shape.numel() * self.dtype.itemsize

    @property
    def is_parameter(self) -> bool:
        return isinstance(self.state, torch.nn.Parameter)

    @property
    def flows(self) -> bool:
        """Whether it must be sent across a cut between its producer and a user."""
        return self.state is None and not self.constant


@dataclass(frozen=True)
class Like:
    """An argument of which a call reads only the shape, type and device."""

    shape: torch.Size
    dtype: torch.dtype
    on_host: bool


@dataclass(eq=False, repr=False)
class Scope:
    """One run of a module: the calls from `start` up to, but not including, `stop`."""

    name: str  # The module's path, with "@2" for its second run.
    module: torch.nn.Module
    start: int
    stop: int = 0
    children: list["Scope"] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Call:
    index: int
    function: Callable[..., Any]
    args: tuple[Any, ...]  # With a Value or Like for each tensor.
    kwargs: dict[str, Any]
    scopes: tuple[Scope, ...]  # From the model inwards.
    grad_enabled: bool
    inputs: list[Value]
    outputs: list[Value] = field(default_factory=list)  # The tensors of the result, then `rewritten` anew.
    rewritten: list[Value] = field(default_factory=list)  # Arguments written in place, but not returned.
    writes: set[StorageWeakRef] = field(default_factory=set)
    saved: dict[StorageWeakRef, int] = field(default_factory=dict)  # Bytes kept for the backward.
    ops: list[Op] = field(default_factory=list)
    random: bool = False

    @property
    def name(self) -> str:
        return function_name(self.function)

    @property
    def flops(self) -> int:
        return sum(op.flops for op in self.ops)


@dataclass
class Graph:
    calls: list[Call]
    root: Scope
    inputs: list[Value]  # The tensors among the model's arguments.
    outputs: list[Any]  # The leaves of its result, with a Value for each tensor.
    output_spec: TreeSpec
    # Why replaying the calls might not do what the model does, with the first place where each happens.
    unreplayable: dict[Obstacle, str]
    attributes: list[tuple[torch.nn.Module, str]]  # Those that the pass reads, and so takes as they are now.
    read_state: list[Value]  # State whose content it reads into Python.

    @property
    def output_values(self) -> list[Value]:
        return [leaf for leaf in self.outputs if isinstance(leaf, Value)]


def all_scopes(scope: Scope) -> Iterator[Scope]:
    for child in scope.children:
        yield child
        yield from all_scopes(child)


def made_at(value: Value) -> int:
    return value.producer.index if value.producer else -1


def function_name(function: Callable[..., Any]) -> str:
    return str(getattr(function, "__name__", ""))


def map_leaves(item: Any, change: Callable[[Any], Any]) -> Any:
    """Rebuilds a call's arguments. Much quicker than PyTorch's pytree, which matters when replaying."""
    if type(item) in (tuple, list):
        return type(item)([map_leaves(part, change) for part in item])
    if type(item) is dict:
        return {key: map_leaves(part, change) for key, part in item.items()}
    if type(item) is slice:
        return slice(change(item.start), change(item.stop), change(item.step))
    if isinstance(item, tuple) and not isinstance(item, torch.Size):
        return tuple(map_leaves(part, change) for part in item)
    return change(item)


def tensors_in(item: Any) -> list[torch.Tensor]:
    if isinstance(item, torch.Tensor):
        return [item]
    leaves: list[Any] = []
    map_leaves(item, leaves.append)
    return [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]


def storage_of(tensor: torch.Tensor) -> StorageWeakRef:
    return StorageWeakRef(tensor.untyped_storage())
