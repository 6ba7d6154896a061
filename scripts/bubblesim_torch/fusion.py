"""Estimates a recorded pass with fused kernels: one for each norm, activation, modulation or rotation.

Such a kernel reads one large tensor, or a value and its gate. It converts types in its registers, and saves only its
input.
"""

from collections import Counter

from torch.multiprocessing.reductions import StorageWeakRef

from .graph import Call, Graph, Op, Source, Value
from .layers import all_values
from .steps import Saved, Step

CASTS = {"to", "type", "type_as", "float", "double", "half", "bfloat16"}
ACTIVATIONS = {"silu", "gelu", "relu", "mish", "sigmoid"}
PRODUCTS_BY_GATE = {"mul", "__mul__"}


class Fusion:
    def __init__(self, graph: Graph, element_bytes: int) -> None:
        self.element_bytes = element_bytes
        self.results = set(graph.output_values)
        self.first: dict[StorageWeakRef, Value] = {}  # The tensor that each is a view or a cast of.
        for value in all_values(graph):
            call = value.producer
            cast = call is not None and self._is_cast(call)
            self.first.setdefault(value.storage, self.origin(call.inputs[0]) if call and cast else value)

    def origin(self, value: Value) -> Value:
        return self.first.get(value.storage, value)

    def fused(self, steps: list[Step]) -> list[Step]:
        runs: list[list[Step]] = []
        for step in steps:
            if not step.ops or self._is_cast(step.calls[0]):
                continue
            if runs and self._continues(runs[-1], step):
                runs[-1].append(step)
            else:
                runs.append([step])
        return [self._joined(run) for run in runs]

    @staticmethod
    def _is_cast(call: Call) -> bool:
        return call.name in CASTS and all(v.dtype.is_floating_point and v.flows for v in call.inputs + call.outputs)

    def _bytes(self, value: Value) -> int:
        wide = value.dtype.is_floating_point and value.dtype.itemsize > self.element_bytes
        return value.shape.numel() * self.element_bytes if wide else value.bytes

    def _reads(self, run: list[Step]) -> Counter[Value]:
        """The bytes that the run reads of each tensor from outside it."""
        calls = [call for step in run for call in step.calls]
        read: Counter[Value] = Counter()
        for value in dict.fromkeys(value for call in calls for value in call.inputs if not value.is_parameter):
            origin = self.origin(value)
            if origin.producer not in calls:
                read[origin] = min(read[origin] + self._bytes(value), self._bytes(origin))
        return read

    def _large(self, run: list[Step]) -> list[Value]:
        read = {value: size for value, size in self._reads(run).items() if value.flows}
        return [value for value, size in read.items() if 2 * size >= max(read.values())]

    def _continues(self, run: list[Step], step: Step) -> bool:
        last, call = run[-1].calls[0], step.calls[0]
        if last.flops or call.flops or last.random or call.random:
            return False
        if last.name in ACTIVATIONS and call.name in PRODUCTS_BY_GATE and last.outputs[0] in call.inputs:
            return True
        return last.scopes[-1] is call.scopes[-1] and len(self._large([*run, step])) <= 1

    def _leaves(self, value: Value, calls: list[Call]) -> bool:
        """Whether anything but `calls` reads the value, or a view or cast of it."""
        users = [user for user in value.users if user not in calls]
        if value in self.results or any(user.ops and not self._is_cast(user) for user in users):
            return True
        return any(self._leaves(view, calls) for user in users for view in user.outputs)

    def _joined(self, run: list[Step]) -> Step:
        calls = [step.calls[0] for step in run]
        ops = [op for step in run for op in step.ops]
        saved: dict[StorageWeakRef, Saved] = {}
        large = self._large(run)
        for storage, kept in (item for step in run for item in step.saved.items()):
            origin = self.first.get(storage)
            inner = len(ops) > 1 and not calls[0].flops and (origin is None or origin.producer in calls)
            if inner and large and 4 * kept.bytes >= self._bytes(large[0]) and not calls[0].random:
                tensors = {value.storage: self._bytes(value) for value in large}
            else:
                tensors = {origin.storage: self._bytes(origin)} if origin else {storage: kept.bytes}
            for tensor, size in tensors.items():
                before = saved[tensor].needed_for if tensor in saved else Source.NONE
                saved[tensor] = Saved(size, before | kept.needed_for)
        if calls[0].flops:
            return Step(calls, ops, saved)

        written = {self.origin(value) for call in calls for value in call.outputs if self._leaves(value, calls)}
        kernel = Op("memory", weight_bytes=sum(op.weight_bytes for op in ops))
        kernel.activation_bytes = self._reads(run).total() + sum(map(self._bytes, written))
        kernel.input_grad = max(op.input_grad for op in ops)
        kernel.weight_grad = 0 if kernel.input_grad else max(op.weight_grad for op in ops)
        for op in ops:
            kernel.after |= op.after
        return Step(calls, [kernel], saved)
