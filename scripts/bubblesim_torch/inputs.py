import inspect
import linecache
import re
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.utils import _pytree as pytree

from .errors import InputError


@dataclass(frozen=True)
class Inputs:
    """The arguments of a model's forward pass.

    The first dimension of the first tensor is the batch. A tensor whose first dimension differs serves all samples.
    """

    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def of(given: Any) -> "Inputs":
        """From one tensor, a tuple of positional arguments, or a dict of keyword arguments."""
        if isinstance(given, Inputs):
            return given
        if isinstance(given, Mapping):
            return Inputs(kwargs=dict(given))
        return Inputs(tuple(given) if isinstance(given, tuple | list) else (given,))

    def map(self, change: Callable[[torch.Tensor], torch.Tensor]) -> "Inputs":
        return Inputs(*pytree.tree_map_only(torch.Tensor, change, (self.args, self.kwargs)))

    def _named_leaves(self) -> list[tuple[str, Any]]:
        named = {f"input{index}": item for index, item in enumerate(self.args)} | self.kwargs
        return [
            (key + pytree.keystr(path), leaf)
            for key, item in named.items()
            for path, leaf in pytree.tree_leaves_with_path(item)
        ]

    def named_tensors(self) -> list[tuple[str, torch.Tensor]]:
        return [(name, leaf) for name, leaf in self._named_leaves() if isinstance(leaf, torch.Tensor)]

    def non_tensors(self) -> dict[str, Any]:
        return {name: leaf for name, leaf in self._named_leaves() if not isinstance(leaf, torch.Tensor)}

    def batched_names(self) -> set[str]:
        return {name for name, tensor in self.named_tensors() if tensor.shape[:1] == (self.batch,)}

    def tensors(self) -> list[torch.Tensor]:
        return [tensor for _, tensor in self.named_tensors()]

    @property
    def batch(self) -> int:
        for tensor in self.tensors():
            if tensor.dim() > 0 and len(tensor) > 0:
                return len(tensor)
        raise InputError("the model's inputs have no batch; give a tensor whose first dimension is the batch")

    def with_batch(self, size: int) -> "Inputs":
        """Cuts the batch short, or repeats its samples."""
        batch = self.batch
        return self.map(lambda t: t[torch.arange(size, device=t.device) % batch] if t.shape[:1] == (batch,) else t)


def forward_parameters(model: torch.nn.Module) -> list[inspect.Parameter]:
    """The named arguments of the model, or of the one to which it hands them all."""
    parameters = inspect.signature(model.forward).parameters.values()
    named = [item for item in parameters if item.kind not in (item.VAR_POSITIONAL, item.VAR_KEYWORD)]
    children = list(model.children())
    return forward_parameters(children[0]) if not named and len(children) == 1 else named


def missing_inputs(model: torch.nn.Module, inputs: Inputs, error: Exception) -> list[str]:
    """The arguments whose absence may have caused `error`: those that the failing lines name, or else all absent."""
    absent = [item for item in forward_parameters(model)[len(inputs.args) :] if item.name not in inputs.kwargs]
    if required := [item.name for item in absent if item.default is item.empty]:
        return required
    if "None" not in str(error):
        return []
    names = [item.name for item in absent if item.default is None]
    words = {
        word
        for frame in traceback.extract_tb(error.__traceback__)
        for line in range(frame.lineno or 0, (frame.end_lineno or 0) + 1)
        for word in re.findall(r"\w+", linecache.getline(frame.filename, line))
    }
    return [name for name in names if name in words] or names
