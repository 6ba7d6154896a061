"""A U-shaped model whose layers wait instead of computing, so that more ranks than cores do not slow each other."""

import time
from typing import Any

import torch
from torch import nn

SECONDS = 0.008  # For each of a block's forward, input gradient and weight gradient
ACTIVATION, WEIGHTS = 16_384, 65_536  # Numbers, of a sample and of a block
SKIPS = 6


class Wait(torch.autograd.Function):
    """Passes its input on, and waits in the forward and in the backward."""

    @staticmethod
    def forward(ctx: Any, tensor: torch.Tensor, forward_seconds: float) -> torch.Tensor:
        if not tensor.is_meta:
            time.sleep(forward_seconds)
        return tensor.clone()

    @staticmethod
    def backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, None]:
        time.sleep(SECONDS)
        return grad, None


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(WEIGHTS // ACTIVATION, ACTIVATION))

    def forward(self, x: torch.Tensor, skip: torch.Tensor | None = None) -> torch.Tensor:
        x = x if skip is None else (x + skip) / 2
        wait: Any = Wait.apply
        result: torch.Tensor = wait(x, SECONDS) + wait(self.weight, 0.0)[0]
        return result


class WaitingUNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(Block() for _ in range(SKIPS))
        self.up = nn.ModuleList(Block() for _ in range(SKIPS))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        skips = []
        for block in self.down:
            skips.append(x := block(x))
        for index, block in enumerate(self.up):
            skip = skips.pop()
            x = block(x, skip if index > 0 else None)
        return x


def build() -> tuple[nn.Module, torch.Tensor]:
    return WaitingUNet(), torch.randn(1, ACTIVATION)
