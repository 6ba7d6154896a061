"""Ends all ranks when one cannot go on, each with that rank's reason."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import torch.distributed as dist

from .errors import InputError, summary


class Poll:
    """Asks every rank, in the background, whether it has failed."""

    def __init__(self, failure: Exception | None, device: torch.device) -> None:
        self.failure = failure
        self.count = torch.full((1,), int(failure is not None), device=device)
        self.work = dist.all_reduce(self.count, async_op=True)

    def conclude(self) -> None:
        """Raises this rank's own failure, or else that of the first other rank."""
        self.work.wait()
        if not self.count.item():
            return
        own = self.failure
        reasons = from_all_ranks(own and (str(own) if isinstance(own, InputError) else summary(own)))
        raise own or InputError(next(f"rank {rank}: {why}" for rank, why in enumerate(reasons) if why is not None))


@contextmanager
def all_or_none(device: torch.device) -> Iterator[None]:
    """Every rank must enter it, and the block must not communicate."""
    failure = None
    try:
        yield
    except Exception as error:
        failure = error
    Poll(failure, device).conclude()


def has_peers() -> bool:
    return dist.is_initialized() and dist.get_world_size() > 1


def from_all_ranks(item: Any) -> list[Any]:
    items = [None] * dist.get_world_size()
    dist.all_gather_object(items, item)
    return items


def first_to_differ(item: Any) -> int | None:
    """The first rank whose item is not rank 0's."""
    items = from_all_ranks(item)
    return next((rank for rank, other in enumerate(items) if other != items[0]), None)
