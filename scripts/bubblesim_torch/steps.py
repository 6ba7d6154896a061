"""Works out which gradients each kernel and each saved tensor of a layer serves.

With that, the simulator can tell what is left of a backward once weights are frozen or get adapters.
"""

from dataclasses import dataclass, field, replace

from torch.multiprocessing.reductions import StorageWeakRef

from .graph import Call, Op, Source, Value, made_at
from .layers import Layer

# These save each factor for the gradient of the others only.
PRODUCTS = {
    *("linear", "matmul", "mm", "bmm", "addmm", "baddbmm", "einsum", "mul", "mul_", "multiply"),
    *("__matmul__", "__mul__", "__rmul__", "__imul__"),
}


@dataclass(frozen=True)
class Saved:
    bytes: int
    needed_for: Source


@dataclass
class Step:
    """A call, or several that are fused, with what it costs."""

    calls: list[Call]
    ops: list[Op]
    saved: dict[StorageWeakRef, Saved] = field(default_factory=dict)


class Gradients:
    """The sources from which each tensor of one layer can get its need for a gradient."""

    def __init__(self, layer: Layer, conditioning: set[Value], targets: dict[Call, Source]) -> None:
        self.start = layer.calls[0].index
        self.conditioning = conditioning
        self.made: dict[StorageWeakRef, Source] = {}
        self.steps = [self._step(call, targets.get(call, Source.NONE)) for call in layer.calls]

    def of(self, *values: Value) -> Source:
        sources = Source.NONE
        for value in values:
            if not value.requires_grad:
                continue
            if value.state is not None:
                sources |= Source.WEIGHTS
            elif made_at(value) >= self.start:
                sources |= self.made[value.storage]
            else:
                sources |= Source.CONDITIONING if value in self.conditioning else Source.INPUT
        return sources

    def _step(self, call: Call, adapter: Source) -> Step:
        after = self.of(*(value for value in call.inputs if value.state is None))
        ops = [replace(op, after=after if op.input_grad else Source.NONE) for op in call.ops]
        ops = [replace(op, adapter=adapter) if op.kind == "matmul" else op for op in ops]
        saved = {storage: Saved(size, self._use(call, storage) | adapter) for storage, size in call.saved.items()}
        sources = self.of(*call.inputs) | adapter
        for value in call.outputs:
            self.made[value.storage] = self.made.get(value.storage, Source.NONE) | sources
        return Step([call], ops, saved)

    def _use(self, call: Call, storage: StorageWeakRef) -> Source:
        factor = [value for value in call.inputs if value.storage == storage]
        weights = [value for value in call.inputs if value.is_parameter]
        if call.name in PRODUCTS and len(factor) == 1 and len(call.inputs) > 1:
            return self.of(*(value for value in call.inputs if value.storage != storage))
        if call.name in PRODUCTS and weights and not factor:
            return self.of(*weights)  # A copy of the input, in another layout or type.
        if call.name == "rms_norm" and weights and not factor and storage == list(call.saved)[-1]:
            return self.of(*weights)  # The normalised tensor, which the weight then scales.
        return self.of(*call.inputs)
