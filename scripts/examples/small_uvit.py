"""A small transformer in the shape of U-ViT: the blocks of its second half take long skips from those of its first."""

import torch
from torch import nn
from torch.nn import functional

WIDTH, HEADS, PATCH, CHANNELS, SIDE = 96, 4, 2, 4, 32
SKIPS = 4


class Block(nn.Module):
    def __init__(self, takes_skip: bool = False) -> None:
        super().__init__()
        self.join = nn.Linear(2 * WIDTH, WIDTH) if takes_skip else nn.Identity()
        self.attention_norm = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.out = nn.Linear(WIDTH, WIDTH)
        self.mlp_norm = nn.LayerNorm(WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))

    def forward(self, tokens: torch.Tensor, skip: torch.Tensor | None = None) -> torch.Tensor:
        if skip is not None:
            tokens = self.join(torch.cat([tokens, skip], -1))
        query, key, value = self.qkv(self.attention_norm(tokens)).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        tokens = tokens + self.out(
            functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        )
        result: torch.Tensor = tokens + self.mlp(self.mlp_norm(tokens))
        return result


class SmallUViT(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(CHANNELS, WIDTH, PATCH, PATCH)
        self.time = nn.Linear(1, WIDTH)
        self.positions = nn.Parameter(torch.randn(1, (SIDE // PATCH) ** 2 + 1, WIDTH) / WIDTH)
        self.in_blocks = nn.ModuleList(Block() for _ in range(SKIPS))
        self.mid_block = Block()
        self.out_blocks = nn.ModuleList(Block(takes_skip=True) for _ in range(SKIPS))
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, CHANNELS * PATCH**2))

    def forward(self, sample: torch.Tensor, timestep: torch.Tensor) -> torch.Tensor:
        patches = self.patches(sample).flatten(2).transpose(1, 2)
        tokens = torch.cat([self.time(timestep[:, None, None]), patches], 1) + self.positions
        skips = []
        for block in self.in_blocks:
            skips.append(tokens := block(tokens))
        tokens = self.mid_block(tokens)
        for block in self.out_blocks:
            tokens = block(tokens, skips.pop())
        prediction: torch.Tensor = self.head(tokens)[:, 1:]
        return prediction


def build() -> tuple[nn.Module, dict[str, torch.Tensor]]:
    return SmallUViT(), {"sample": torch.randn(1, CHANNELS, SIDE, SIDE), "timestep": torch.rand(1)}
