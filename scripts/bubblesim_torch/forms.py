"""Records a model in the precisions and with the kernels that a what-if may ask for (docs/traces.md)."""

from collections.abc import Callable
from typing import Any

import torch

from .errors import InputError
from .graph import Graph
from .layers import Layer, find_layers
from .model_options import Subject
from .recorder import Precision, record
from .trace import Fields, OneLine, arithmetic_bits, describe, per_sample, usual_bytes

TYPES = {16: torch.bfloat16, 32: torch.float32}


def other_forms(
    subject: Subject, graph: Graph, layers: list[Layer], batch: int, note: Callable[[str], None]
) -> list[Fields]:
    """Every form but that of `graph`. One that cannot be recorded is left out, with a warning."""
    own_bits = max(arithmetic_bits(graph), 16)
    # A frozen 16-bit model with 32-bit adapters is ready for autocast as it is.
    mixed = own_bits == 16 and usual_bytes(graph, trained=True) == 4
    precisions: list[tuple[Fields, Precision]] = [
        *(({"precision_bits": bits}, Precision(dtype, dtype)) for bits, dtype in TYPES.items()),
        ({"precision_bits": 16, "autocast": True}, Precision(None if mixed else torch.float32, torch.bfloat16, True)),
    ]
    forms = []
    for header, precision in precisions:
        own = header == {"precision_bits": own_bits}
        try:
            recorded, cut = (graph, layers) if own else recorded_again(subject, layers, batch, precision)
        except InputError as error:
            name = "autocast" if precision.autocast else header["precision_bits"]
            note(f"warning: --precision {name} will be an estimate on this trace, since then {error}")
            continue
        if not own:
            forms.append(header | describe(recorded, cut, batch))
        # Fused kernels take 16-bit tensors, so autocast changes none of their sizes.
        if not precision.autocast:
            forms.append(header | {"fused": True} | describe(recorded, cut, batch, fused=True))
    seen: dict[str, Any] = {}
    return [in_short(per_sample(form, batch), seen) for form in forms]


def recorded_again(
    subject: Subject, layers: list[Layer], batch: int, precision: Precision
) -> tuple[Graph, list[Layer]]:
    graph = record(subject.model, subject.inputs.with_batch(batch), precision=precision)
    again = find_layers(graph, subject.granularity)
    if [layer.name for layer in again] != [layer.name for layer in layers]:
        raise InputError("the model has other layers")
    return graph, again


def in_short(form: Fields, seen: dict[str, Any]) -> Fields:
    """Makes equal lists one object, which YAML writes once, and puts each layer on a line."""

    def shared(fields: Fields) -> Fields:
        return {
            key: seen.setdefault(repr(item), item) if item and isinstance(item, list | dict) else item
            for key, item in fields.items()
        }

    return shared(form | {"layers": [OneLine(shared(layer)) for layer in form["layers"]]})
