"""Runs a model once and notes every PyTorch call that it makes."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any
from unittest import mock

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.nn import functional
from torch.overrides import TorchFunctionMode, redispatch_function
from torch.utils import _pytree as pytree
from torch.utils.weak import WeakIdKeyDictionary

from . import obstacles
from .attributes import watching_attributes, watching_global_generators
from .autocast import with_casts
from .errors import InputError, summary
from .graph import Call, Graph, Like, Scope, Value, function_name, map_leaves, storage_of, tensors_in
from .inputs import Inputs, missing_inputs
from .operations import KernelCounter, fused_attention
from .replay import Tensors, compute_constant, compute_from, state_behind

READS_CONTENT = {"item", "tolist", "numpy", "__array__", "__bool__", "__int__", "__float__", "__index__", "equal"}
REGISTERS_HOOK = {"register_hook", "register_post_accumulate_grad_hook"}
SHAPED_BY_SECOND = {"to", "type_as", "expand_as", "view_as", "reshape_as"}


@dataclass(frozen=True)
class Precision:
    """The types to record a model in, where they are not its own."""

    weights: torch.dtype | None = None
    inputs: torch.dtype | None = None
    autocast: bool = False


def record(model: torch.nn.Module, inputs: Inputs, *, meta: bool = True, precision: Precision | None = None) -> Graph:
    """With `meta`, every tensor has a stand-in on the meta device: nothing is computed, and the model is unchanged.

    Only stand-ins can have another `precision`.
    """
    recorder = Recorder(model, meta, precision or Precision())
    try:
        return recorder.run(inputs)
    except InputError:
        raise
    except Exception as error:
        where = recorder.failed_in or type(model).__name__
        if cause := recorder.unreplayable.get(obstacles.VARYING_CALLS):
            raise InputError(f"{cause}, so its calls may change from pass to pass") from error
        failure = f"the model's forward pass failed in {where} ({summary(error)})"
        if missing := missing_inputs(model, inputs, error):
            failure += f"; it was not given {', '.join(missing)}: add --input {missing[0]}=SHAPE, or =[1,2] for a list"
        raise InputError(failure) from error


def in_type(tensor: torch.Tensor, dtype: torch.dtype | None) -> torch.Tensor:
    return tensor.to(dtype) if dtype and tensor.is_floating_point() else tensor


@contextmanager
def autocast_on_meta() -> Iterator[None]:
    """Models pass their input's device to autocast, mostly to switch it off, and PyTorch has none for meta."""
    original = torch.autocast.__init__

    def initialise(context: torch.autocast, device_type: str, *args: Any, **kwargs: Any) -> None:
        original(context, "cpu" if device_type == "meta" else device_type, *args, **kwargs)

    with mock.patch.object(torch.autocast, "__init__", initialise):
        yield


class Recorder(TorchFunctionMode):
    def __init__(self, model: torch.nn.Module, meta: bool, precision: Precision) -> None:
        super().__init__()
        self.model = model
        self.meta = meta
        self.precision = precision
        self.masks: Tensors = {}  # The real content of the inputs that hold whole numbers.
        self.calls: list[Call] = []
        self.scopes = [Scope("", model, 0)]
        self.runs: Counter[str] = Counter()
        self.values = WeakIdKeyDictionary()
        self.stand_ins: dict[Value, torch.Tensor] = {}
        self.weights: dict[StorageWeakRef, str] = {}  # With their names.
        self.written: set[StorageWeakRef] = set()
        self.busy = False  # Inside a call that is being noted.
        self.allowed_weights: set[int] | None = None  # The arguments of the autograd function that is running.
        self.unreplayable: dict[obstacles.Obstacle, str] = {}
        self.read_state: Tensors = {}
        self.failed_in = ""
        for name, tensor in (*model.named_parameters(), *model.named_buffers()):
            self._add_state(tensor, name)

    def run(self, inputs: Inputs) -> Graph:
        given = inputs.map(lambda tensor: (tensor.to("meta") if self.meta else tensor).detach().clone())
        given = given.map(lambda tensor: in_type(tensor, self.precision.inputs))
        values = [self._add(tensor, name=name) for name, tensor in given.named_tensors()]
        real = zip(values, inputs.tensors(), strict=True)
        self.masks = {value: tensor for value, tensor in real if not tensor.is_floating_point() and not tensor.is_meta}
        with (
            self._watching_modules(),
            self._watching_autograd_functions(),
            watching_global_generators(self._cannot_replay),
            watching_attributes(self.model, self._cannot_replay) as attributes,
            autocast_on_meta(),
            torch.enable_grad(),
            self,
        ):
            result = self.model(*given.args, **given.kwargs)
        leaves, spec = pytree.tree_flatten(result)
        outputs = [self._value(leaf) if isinstance(leaf, torch.Tensor) else leaf for leaf in leaves]
        if not self.calls or not any(isinstance(leaf, Value) for leaf in outputs):
            raise InputError("the model computes no tensor; return one, or a tuple, list or dict of them")
        self.scopes[0].stop = len(self.calls)
        self._mark_constants()
        return Graph(
            self.calls, self.scopes[0], values, outputs, spec, self.unreplayable, attributes, [*self.read_state]
        )

    def __torch_function__(self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if self.busy:
            return self._run_unnoted(func, args, kwargs)
        if func is functional.multi_head_attention_forward:
            with self:  # Look inside, to find its attention.
                return redispatch_function(func, types, args, kwargs)
        return self._note(func, args, kwargs)

    def _add(self, tensor: torch.Tensor, **more: Any) -> Value:
        value = Value(tensor.shape, tensor.dtype, tensor.requires_grad, storage_of(tensor), **more)
        self.values[tensor] = value
        return value

    def _add_state(self, tensor: torch.Tensor, name: str = "") -> Value:
        stand_in = tensor
        if self.meta:
            stand_in = in_type(tensor.detach().to("meta"), self.precision.weights if name else None)
            stand_in.requires_grad_(tensor.requires_grad)
        value = self._add(stand_in, name=name, state=tensor)
        value.on_host = not name and tensor.device.type == "cpu" and not value.is_parameter
        self.values[tensor] = value
        self.stand_ins[value] = stand_in
        if value.is_parameter:
            self.weights[value.storage] = name or "of another module"
        return value

    def _value(self, tensor: torch.Tensor) -> Value:
        value: Value | None = self.values.get(tensor)
        if value is None and tensor.grad_fn is not None:
            self._cannot_replay("uses a tensor that was computed outside its forward pass, or by TorchScript")
        return value or self._add_state(tensor)

    def _cannot_replay(self, what: str, obstacle: obstacles.Obstacle = obstacles.VARYING_CALLS) -> None:
        self.unreplayable.setdefault(obstacle, f"{self.scopes[-1].name or 'the model'} {what}")

    def _check_autocast(self) -> None:
        if torch._C._is_any_autocast_enabled():
            self._cannot_replay("runs under autocast", obstacles.AUTOCAST)

    def _with_stand_ins(self, arguments: Any) -> Any:
        values = [self.values.get(tensor) for tensor in tensors_in(arguments)]
        off_host = any(t.is_meta for t in tensors_in(arguments)) or any(
            value in self.stand_ins and not value.on_host for value in values
        )

        def swap(item: Any) -> Any:
            value = self.values.get(item) if isinstance(item, torch.Tensor) else None
            if value is None or value.state is None:
                return item
            value.on_host &= not off_host
            return item if value.on_host else self.stand_ins[value]

        return map_leaves(arguments, swap)

    def _run_unnoted(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self._check_autocast()
        for tensor in tensors_in((args, kwargs)):
            hidden = self.allowed_weights is not None and id(tensor) not in self.allowed_weights
            if hidden and isinstance(tensor, torch.nn.Parameter):
                raise InputError(
                    f"{self.scopes[-1].name or 'the model'} uses parameters inside an autograd function that does not "
                    "take them; turn off gradient checkpointing, and leave recomputation to the plan"
                )
        return function(*args, **kwargs)

    def _note(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.busy = True
        try:
            return self._run_noted(function, args, kwargs)
        except Exception:
            self.failed_in = self.scopes[-1].name
            raise
        finally:
            self.busy = False

    def _run_noted(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        given = [self._value(tensor) for tensor in tensors_in((args, kwargs))]
        if function_name(function) in REGISTERS_HOOK:
            self._cannot_replay("registers a hook on a tensor", obstacles.BACKWARD_HOOK)
        if function_name(function) == "__set__" and getattr(function, "__self__", None) is torch.Tensor.data:
            self._cannot_replay(f"assigns to the data of {given[0].name or 'a tensor'}", obstacles.DATA_ASSIGNMENT)
        if function_name(function) in READS_CONTENT:
            if all(map(self._is_fixed, given)):
                for value in given:
                    self.read_state |= state_behind(value)
                args = map_leaves(args, lambda x: compute_constant(self._value(x)) if torch.is_tensor(x) else x)
                return function(*args, **kwargs)
            self._cannot_replay("decides by the content of a tensor")
            if self.meta and len(given) == 1 and (content := compute_from(given[0], self.masks)) is not None:
                return function(content, *args[1:], **kwargs)
        args, kwargs = self._with_stand_ins((args, kwargs))
        tensors = tensors_in((args, kwargs))
        versions = [tensor._version for tensor in tensors]
        saved: list[torch.Tensor] = []
        counter = KernelCounter(self.weights)
        # Autograd keeps nothing, since no backward will run.
        with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda packed: packed), counter:
            run = with_casts(function, (args, kwargs), self._cast) if self.precision.autocast else (args, kwargs)
            # The simulator adds the casts of weights, since they depend on what is trained.
            counter.ops = [op for op in counter.ops if not op.weight_bytes]
            casts = counter.ops.copy()
            result = function(*run[0], **run[1])
        written = [tensor for tensor, version in zip(tensors, versions, strict=True) if tensor._version != version]
        if not tensors_in(result) and not written:
            return result

        if function is functional.scaled_dot_product_attention:
            op, saved = fused_attention(run[0], run[1], result)
            counter.ops = [*casts, op]
        if isinstance(result, torch.Tensor) and not written and any(result is tensor for tensor in tensors):
            # Such as `contiguous` with nothing to do: the argument must remain the value that it was.
            result = result.view_as(result)
        call = self._add_call(function, args, kwargs)
        call.ops, call.random = counter.ops, counter.random
        call.saved = {storage_of(t): t.untyped_storage().nbytes() for t in saved if storage_of(t) not in self.weights}
        self._add_outputs(call, tensors_in(result), written)
        saved.clear()
        return result

    def _cast(self, tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
        copy = tensor.to(dtype)
        if storage_of(tensor) in self.weights:
            self.weights[storage_of(copy)] = self.weights[storage_of(tensor)]
        return copy

    def _add_call(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call:
        self._check_autocast()
        name = function_name(function)
        shaped_by = 0 if name.startswith("new_") or name.endswith("_like") else 1 if name in SHAPED_BY_SECOND else None
        if shaped_by is not None and len(args) > shaped_by and isinstance(tensor := args[shaped_by], torch.Tensor):
            like = Like(tensor.shape, tensor.dtype, self.meta and not tensor.is_meta)
            args = (*args[:shaped_by], like, *args[shaped_by + 1 :])
        inputs = list(dict.fromkeys(self._value(tensor) for tensor in tensors_in((args, kwargs))))
        args, kwargs = map_leaves((args, kwargs), lambda x: self._value(x) if isinstance(x, torch.Tensor) else x)
        call = Call(len(self.calls), function, args, kwargs, tuple(self.scopes), torch.is_grad_enabled(), inputs)
        for value in inputs:
            value.users.append(call)
        self.calls.append(call)
        return call

    def _add_outputs(self, call: Call, returned: list[torch.Tensor], written: list[torch.Tensor]) -> None:
        call.writes = {storage_of(tensor) for tensor in written}
        self.written |= call.writes
        for storage in call.writes & self.weights.keys():
            self._cannot_replay(f"writes to the parameter {self.weights[storage]}", obstacles.PARAMETER_WRITE)
        unreturned = [tensor for tensor in written if not any(tensor is other for other in returned)]
        call.rewritten = [self._value(tensor) for tensor in unreturned]
        constant = not call.random and not call.writes and all(map(self._is_fixed, call.inputs))
        for tensor in returned + unreturned:
            before = self.values.get(tensor)
            call.outputs.append(self._add(tensor, producer=call, constant=constant))
            if before is not None and before.state is not None:
                self.values[tensor] = before

    def _is_fixed(self, value: Value) -> bool:
        untrained = value.state is not None and not value.is_parameter and not value.requires_grad
        return (value.constant or untrained) and value.storage not in self.written

    def _mark_constants(self) -> None:
        """Until now, `constant` could not know of later writes."""
        for call in self.calls:
            steady = all(value.storage not in self.written for value in call.outputs)
            for value in call.outputs:
                value.constant &= steady and all(map(self._is_fixed, call.inputs))

    @contextmanager
    def _watching_modules(self) -> Iterator[None]:
        names = {module: name for name, module in self.model.named_modules()}

        def enter(module: torch.nn.Module, _args: Any) -> None:
            name = names[module]
            self.runs[name] += 1
            scope = Scope(name if self.runs[name] == 1 else f"{name}@{self.runs[name]}", module, len(self.calls))
            self.scopes.append(scope)

        def leave(*_: Any) -> None:
            scope = self.scopes.pop()
            scope.stop = len(self.calls)
            if scope.stop > scope.start:
                self.scopes[-1].children.append(scope)

        with ExitStack() as undo:
            for module, name in names.items():
                if isinstance(module, torch.jit.ScriptModule):
                    raise InputError(f"{name or 'the model'} is TorchScript, whose calls are hidden; use the original")
                if module._backward_hooks or module._backward_pre_hooks:
                    self._cannot_replay(f"has a backward hook on {name or 'itself'}", obstacles.BACKWARD_HOOK)
                undo.callback(self._restore, module, name, dict(vars(module)), dict(module._buffers))
                if name:
                    undo.enter_context(module.register_forward_pre_hook(enter, prepend=True))
                    undo.enter_context(module.register_forward_hook(leave, always_call=True))
            yield

    def _restore(self, module: torch.nn.Module, name: str, attributes: dict[str, Any], buffers: dict[str, Any]) -> None:
        """Takes back what the pass left in the module, such as a cached table on the meta device."""
        for now, before in ((module._buffers, buffers), (vars(module), attributes)):
            for key, item in now.items():
                old = self.values.get(before[key]) if isinstance(before.get(key), torch.Tensor) else None
                new = self.values.get(item) if isinstance(item, torch.Tensor) else None
                if old is not None and new is not None and new is not old and old.users:
                    self._cannot_replay(f"replaces {name}.{key} in each pass, where it should change it in place")
            now.clear()
            now.update(before)

    @contextmanager
    def _watching_autograd_functions(self) -> Iterator[None]:
        """A custom autograd function is noted as one call, so that replaying it keeps its own backward."""
        original = vars(torch._C._FunctionBase)["apply"]

        def apply(kind: Any, *args: Any, **kwargs: Any) -> Any:
            function = original.__get__(None, kind)
            if self.busy:
                return function(*args, **kwargs)
            self.allowed_weights = {id(tensor) for tensor in tensors_in((args, kwargs))}
            try:
                return self._note(function, args, kwargs)
            finally:
                self.allowed_weights = None

        with mock.patch.object(torch.autograd.function._SingleLevelFunction, "apply", classmethod(apply)):
            yield
