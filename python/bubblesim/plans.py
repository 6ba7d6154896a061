"""A training plan that you build yourself (docs/python.md)."""

import json
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .errors import InputError


class Action(NamedTuple):
    """F is a forward and B a whole backward. I is an input gradient, and W the weight gradient that follows it."""

    stage: int
    kind: Literal["F", "B", "I", "W"]
    microbatch: int

    def __str__(self) -> str:
        return f"{self.stage}{self.kind}{self.microbatch}"


@dataclass(frozen=True)
class Stage:
    """Layers count from 0, and both ends are included. `recompute` has "full" or a list of units for a layer's name."""

    first_layer: int
    last_layer: int
    device: int
    recompute: Mapping[str, str | Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """`order` has each device's actions in turn. Everything else, such as `dp`, is a keyword of `run`."""

    stages: Sequence[Stage]
    order: Sequence[Sequence[Action]]

    def __post_init__(self) -> None:
        for stage in self.stages:
            if not isinstance(stage, Stage) or not isinstance(stage.recompute, Mapping):
                raise InputError(
                    f"{stage!r} is no stage; write it like Stage(0, 9, 0, recompute={{'conv_in': 'full'}})"
                )
        for row in self.order:
            for action in row:
                if not isinstance(action, tuple) or len(action) != len(Action._fields):
                    raise InputError(f"{action!r} is no action; each device has a list such as [Action(0, 'F', 0)]")

    def text(self) -> str:
        """As the file that `--plan` reads."""
        rows = [[Action(*action) for action in row] for row in self.order]
        document: dict[str, Any] = {
            "format": 1,
            "microbatches": 1 + max((action.microbatch for row in rows for action in row), default=0),
            "stages": [vars(stage) | {"recompute": dict(stage.recompute)} for stage in self.stages],
            "order": [",".join(map(str, row)) for row in rows],
        }
        return json.dumps(document, indent=1, ensure_ascii=False, default=operator.index)
