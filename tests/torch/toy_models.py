"""Small models, each with habits that could break a tracer."""

import random

import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint


class PlainUNet(nn.Module):
    """Has no lists of blocks. One skip is added and one joined, and its activations work in place."""

    def __init__(self):
        super().__init__()
        self.first = nn.Conv2d(3, 8, 3, padding=1)
        self.second = nn.Conv2d(8, 8, 3, padding=1)
        self.middle = nn.Conv2d(8, 8, 3, padding=1)
        self.rise = nn.ConvTranspose2d(8, 8, 2, stride=2)
        self.join = nn.Conv2d(16, 8, 3, padding=1)
        self.last = nn.Conv2d(8, 3, 3, padding=1)
        self.never_used = nn.Linear(5, 1)

    def forward(self, x):
        outer = functional.relu(self.first(x), inplace=True)
        inner = self.second(outer).relu_()
        y = self.rise(self.middle(functional.max_pool2d(inner, 2)))
        y = self.join(torch.cat([y, inner], dim=1))
        y += outer
        return self.last(y)


def plain_unet():
    return PlainUNet(), torch.randn(1, 3, 8, 8)


class Level(nn.Module):
    def __init__(self, depth, adds):
        super().__init__()
        width = 8 if adds else 16
        self.adds = adds
        self.down = nn.Conv2d(8, 8, 4, 2, 1)
        self.inner = Level(depth - 1, adds) if depth > 1 else nn.Conv2d(8, width, 1)
        self.up = nn.ConvTranspose2d(width, 8, 4, 2, 1)

    def forward(self, x):
        y = self.up(self.inner(self.down(x).relu()))
        return x + y if self.adds else torch.cat([x, y], dim=1)


def recursive_unet():
    return nn.Sequential(nn.Conv2d(3, 8, 1), Level(4, False), nn.Conv2d(16, 3, 1)), torch.randn(1, 3, 32, 32)


def hourglass():
    return nn.Sequential(nn.Conv2d(3, 8, 1), Level(4, True), nn.Conv2d(8, 3, 1)), torch.randn(1, 3, 32, 32)


class Reversed(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.clone()

    @staticmethod
    def backward(ctx, grad):
        return -2 * grad


class Awkward(nn.Module):
    """Tied, frozen and reused weights, a backward of its own, a write through a view, and two results."""

    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(11, 16)
        self.frozen = nn.Linear(16, 16).requires_grad_(False)
        self.blocks = nn.ModuleList(nn.TransformerEncoderLayer(16, 2, 32, 0, batch_first=True) for _ in range(3))
        self.reused = nn.Linear(16, 16)
        self.head = nn.Linear(16, 11, bias=False)
        self.head.weight = self.embedding.weight
        self.register_buffer("scale", torch.full((), 0.5))
        self.shift = torch.linspace(0, 1, 16)

    def forward(self, tokens, gain):
        positions = torch.arange(tokens.shape[1], device=tokens.device)[:, None].cos()
        x = self.frozen(self.embedding(tokens)) + self.shift
        early = x = self.reused(x)
        for block in self.blocks:
            x = block(x * gain[:, None] + positions * self.scale)
        x = Reversed.apply(self.reused(x))
        x[:, 0].mul_(3)
        x[:, 1] = early[:, 1]
        with torch.no_grad():
            size = x.abs().mean(dim=(1, 2), keepdim=True)
        return {"logits": self.head(x / size.type_as(early)), "early": early}


def awkward():
    return Awkward(), {"tokens": torch.randint(11, (1, 6)), "gain": torch.rand(1, 16)}


def noisy():
    """Recomputing it must draw the same dropout masks, and leave the running statistics alone."""
    blocks = (nn.Sequential(nn.Conv1d(4, 4, 1), nn.BatchNorm1d(4), nn.Dropout(), nn.Conv1d(4, 4, 1)) for _ in range(3))
    return nn.Sequential(*blocks), torch.randn(1, 4, 5)


def half_frozen():
    model = nn.Sequential(*(nn.Linear(8, 8) for _ in range(4)))
    model[:2].requires_grad_(False)
    return model, torch.randn(1, 8)


class Weighted(nn.Module):
    """Only the loss uses `log_variance`, and nothing uses `idle`. It returns `offset`, which it also uses."""

    def __init__(self):
        super().__init__()
        self.blocks = nn.Sequential(*(nn.Linear(8, 8) for _ in range(4)))
        self.log_variance = nn.Parameter(torch.randn(()))
        self.offset = nn.Parameter(torch.randn(1, 1))
        self.idle = nn.Linear(3, 3)

    def forward(self, x):
        return self.blocks(x + self.offset), self.offset


def weighted():
    return Weighted(), torch.randn(1, 8)


class Habit(nn.Sequential):
    """Three layers, and `habit(model, x, **more)` after the first."""

    scale = 1.0

    def __init__(self, habit):
        super().__init__(*(nn.Linear(4, 4) for _ in range(3)))
        self.habit = habit
        self.passes = 0
        self.sizes = [1, 2]
        self.generator = random.Random(0)
        self.register_buffer("gain", torch.ones(()))

    def forward(self, x, **more):
        return self[2](self[1](self.habit(self, self[0](x), **more)))


def drawing():
    return Habit(lambda _, x: x * random.random()), torch.ones(1, 4)


class Branching(nn.Sequential):
    def forward(self, x):
        return super().forward(x if x.sum() > 0 else -x)


def branching():
    return Branching(nn.Linear(4, 4), nn.Linear(4, 4)), torch.ones(1, 4)


class Checkpointed(nn.Sequential):
    def forward(self, x):
        return checkpoint(self[1], self[0](x), use_reentrant=True)


def checkpointed():
    return Checkpointed(nn.Linear(4, 4), nn.Linear(4, 4)), torch.ones(1, 4)


def without_inputs():
    return nn.Linear(6, 2)


def needs_two_samples():
    return nn.Sequential(nn.Linear(6, 4), nn.BatchNorm1d(4), nn.Linear(4, 6)), torch.randn(8, 6)


class NeedsLengths(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Linear(4, 4)

    def forward(self, x, lengths=None):
        first, _ = lengths
        return self.project(x[:, :first])


def with_lengths():
    return NeedsLengths(), torch.randn(1, 6, 4)
